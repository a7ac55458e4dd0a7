import { z } from 'zod';
import type { TelegramChat } from '@/lib/alerts/destination';
import type { Context } from '@/lib/context';
import { createSender, type Exchange } from '@/lib/engine/send/sender';
import { postJson, readAnswer, type Service, type Verdict, verdictOf } from './service';

const answerSchema = z.object({
  ok: z.boolean(),
  error_code: z.int().optional(),
  description: z.string().optional(),
  parameters: z.object({ retry_after: z.number().optional(), migrate_to_chat_id: z.int().optional() }).optional(),
});

// Telegram answers 400 for both of these.
const CHAT_IS_GONE =
  /(chat|thread) not found|was deactivated|not enough rights|need administrator rights|have no rights|TOPIC_(CLOSED|DELETED)|CHAT_(WRITE_FORBIDDEN|SEND_PLAIN_FORBIDDEN|RESTRICTED|ADMIN_REQUIRED)|CHANNEL_PRIVATE|PEER_ID_INVALID|USER_(IS_BLOCKED|BANNED_IN_CHANNEL)/i;
const TEXT_IS_INVALID = /too.long|text is empty|must be non-empty|entit(y|ies)|UTF-8/i;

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
  if (new URL(url).hostname === 'api.telegram.org') return postJson({ sender, settings }, url, body);
  // The operator chose this server, so it may be on a private network. It shares no socket with guarded requests.
  const unguarded = createSender({ clock, allowNetworks: ['0.0.0.0/0', '::/0'] });
  return postJson({ sender: unguarded, settings }, url, body).finally(() => unguarded.close());
}

function judge(exchange: Exchange): Verdict {
  const answer = readAnswer(exchange, answerSchema);
  const said = answer?.description ?? '';
  const verdict = verdictOf(exchange, {
    said,
    waitSeconds: answer?.parameters?.retry_after,
    channelIsGone: [401, 403, 404].includes(answer?.error_code ?? 0) || CHAT_IS_GONE.test(said),
    textIsInvalid: TEXT_IS_INVALID.test(said),
  });
  if (verdict.result !== 'sent' || answer?.ok || exchange.responseCut) return verdict;
  return {
    result: 'failed',
    error: 'The answer was not Telegram’s. Check TESLIM_TELEGRAM_URL.',
    cause: 'not-telegram',
  };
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
