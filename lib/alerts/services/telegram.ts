import { z } from 'zod';
import type { TelegramChat } from '@/lib/alerts/destination';
import type { Context } from '@/lib/context';
import { createSender, type Exchange } from '@/lib/send/sender';
import { postJson, readAnswer, type Service, type Verdict, verdictOf } from './service';

const answerSchema = z.object({
  description: z.string(),
  parameters: z.object({ retry_after: z.number().optional(), migrate_to_chat_id: z.int().optional() }).optional(),
});

// A 400 is otherwise about the one text.
const CHAT_IS_GONE = /not found|not enough rights|need administrator rights|have no rights|TOPIC_(CLOSED|DELETED)/i;

/** Even in plain text Telegram finds a @name and notifies its owner, but not inside code. */
function mentionsAsCode(text: string): object[] {
  return [...text.matchAll(/(?<![\w/])@\w+/g)].map((match) => ({
    type: 'code',
    offset: match.index,
    length: match[0].length,
  }));
}

async function sendMessage({ settings, clock, sender }: Context, chat: TelegramChat, text: string): Promise<Exchange> {
  const url = `${settings.telegramUrl}/bot${chat.botToken}/sendMessage`;
  const body = {
    chat_id: chat.chatId,
    message_thread_id: chat.threadId ?? undefined,
    text,
    entities: mentionsAsCode(text),
    // A preview would have Telegram fetch the endpoint's URL.
    link_preview_options: { is_disabled: true },
  };
  if (new URL(url).hostname === 'api.telegram.org') return postJson(sender, url, body);
  // The operator chose this server, so it may be on a private network. It shares no socket with guarded requests.
  const unguarded = createSender({ clock, allowNetworks: ['0.0.0.0/0', '::/0'] });
  return postJson(unguarded, url, body).finally(() => unguarded.close());
}

function judge(exchange: Exchange): Verdict {
  const answer = readAnswer(exchange, answerSchema);
  return verdictOf(exchange, {
    said: answer?.description,
    waitSeconds: answer?.parameters?.retry_after,
    // Without Telegram's own answer, the status is a proxy's and says nothing of the bot.
    lasting: (status) =>
      answer !== undefined &&
      ([401, 403, 404].includes(status) || (status === 400 && CHAT_IS_GONE.test(answer.description))),
  });
}

export const telegram: Service<TelegramChat> = {
  maxLength: 4096,
  async send(ctx, chat, { body }) {
    const exchange = await sendMessage(ctx, chat, body);
    const newChatId = readAnswer(exchange, answerSchema)?.parameters?.migrate_to_chat_id;
    if (newChatId === undefined) return judge(exchange);
    const movedTo = { ...chat, chatId: String(newChatId) };
    return { ...judge(await sendMessage(ctx, movedTo, body)), movedTo };
  },
};
