import { z } from 'zod';
import { postJson, readAnswer, type Service, verdictOf } from './service';

const answerSchema = z.object({ message: z.string(), retry_after: z.number().optional() });

const SUPPRESS_EMBEDS = 1 << 2;

// Discord shows a backslash inside a URL as it is, so a URL is passed over.
const URL_OR_MARKUP = /(https?:\/\/[^\s<]+)|[\\*_~`|<>[\]#]/g;

export const discord: Service<{ kind: 'discord'; url: string }> = {
  maxLength: 2000,
  escape: (line) => line.replace(URL_OR_MARKUP, (match, url?: string) => url ?? `\\${match}`),
  async send({ sender }, to, { body }) {
    const url = new URL(to.url);
    // Without it, Discord answers 204 before it knows whether it has saved the message.
    url.searchParams.set('wait', 'true');
    const message = { content: body, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS };
    const exchange = await postJson(sender, url.href, message);
    const answer = readAnswer(exchange, answerSchema);
    return verdictOf(exchange, {
      // Another server's error may quote the secret path.
      said: answer?.message.includes('/') ? undefined : answer?.message,
      waitSeconds: answer?.retry_after,
      lasting: (status) => [401, 403, 404].includes(status),
    });
  },
};
