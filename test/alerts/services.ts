import { type Answer, type ReceivedRequest, startReceiver } from '@/test/support/receiver';
import { onTestFinished } from 'vitest';

export const BOT_TOKEN = '123456:secret-of-the-bot';

export const telegramError = (status: number, description: string, parameters?: object) => ({
  status,
  body: { ok: false, error_code: status, description, parameters },
});

/** Each answers a text as its service does: it checks the length, and says what it would say on success. */
const ANSWERS = {
  telegram({ path, body }) {
    const { text } = JSON.parse(body);
    if (path !== `/bot${BOT_TOKEN}/sendMessage`) return telegramError(401, 'Unauthorized');
    if (text.length > 4096) return telegramError(400, 'Bad Request: message is too long');
    return { status: 200, body: { ok: true, result: { message_id: 1, text } } };
  },
  slack: ({ body }) => (JSON.parse(body).text ? { status: 200, body: 'ok' } : { status: 400, body: 'no_text' }),
  discord({ path, body }) {
    const { content } = JSON.parse(body);
    if (content.length > 2000) return { status: 400, body: { message: 'Invalid Form Body', code: 50035 } };
    return path.includes('wait=true') ? { status: 200, body: { id: '1', content } } : 204;
  },
} satisfies Record<string, (request: ReceivedRequest) => Answer>;

export type ChatKind = keyof typeof ANSWERS;

export async function startChat(kind: ChatKind) {
  const receiver = await startReceiver({ answers: ANSWERS[kind] });
  onTestFinished(() => receiver.close());
  const messages = () => receiver.requests.map(({ body }) => JSON.parse(body));
  return {
    ...receiver,
    /** What creates a channel to it. */
    destination:
      kind === 'telegram'
        ? { kind, botToken: BOT_TOKEN, chatId: '-42' }
        : { kind, url: `${receiver.origin}/T1/secret-path` },
    messages,
    texts: (): string[] => messages().map(({ text, content }) => text ?? content),
    /** Gives these answers, and then works again. */
    answerFirst: (...answers: Answer[]) => receiver.answerWith([...answers, ANSWERS[kind]]),
  };
}
