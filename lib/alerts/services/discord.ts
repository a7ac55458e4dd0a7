import { z } from 'zod';
import manifest from '@/package.json';
import { postJson, readAnswer, type Service, verdictOf } from './service';

const answerSchema = z.object({ message: z.string(), code: z.number().optional(), retry_after: z.number().optional() });

// Unknown channel, unknown webhook, and invalid webhook token.
const CHANNEL_IS_GONE = [10003, 10015, 50027];
// Empty, an invalid form body, and blocked by the server's moderation or for a harmful link.
const TEXT_IS_INVALID = [50006, 50035, 200000, 240000];

const SUPPRESS_EMBEDS = 1 << 2;

// Discord shows a backslash inside a URL as it is, so a URL is passed over.
const URL_OR_MARKUP = /(https?:\/\/[^\s<]+)|[\\*_~`|<>[\]#]/g;

export const discord: Service<{ kind: 'discord'; url: string }> = {
  maxLength: 2000,
  escape: (line) => line.replace(URL_OR_MARKUP, (match, url?: string) => url ?? `\\${match}`),
  async send({ sender, settings }, to, { body }) {
    const url = new URL(to.url);
    // The URL that Discord hands out names no version, and old versions give `retry_after` in milliseconds.
    url.pathname = url.pathname.replace(/^\/api(\/v\d+)?\/webhooks\//, '/api/v10/webhooks/');
    // Without it, Discord answers 204 before it knows whether it has saved the message.
    url.searchParams.set('wait', 'true');
    const message = { content: body, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS };
    // Discord's firewall may block a user agent of any other form.
    const userAgent = `DiscordBot (${settings.url ?? 'https://teslim.invalid'}, ${manifest.version})`;
    const exchange = await postJson({ sender, settings }, url.href, message, { 'user-agent': userAgent });
    const answer = readAnswer(exchange, answerSchema);
    return verdictOf(exchange, {
      // Another server's error may quote the secret path.
      said: answer?.message.includes('/') ? undefined : answer?.message,
      waitSeconds: answer?.retry_after,
      channelIsGone: CHANNEL_IS_GONE.includes(answer?.code ?? 0),
      textIsInvalid: TEXT_IS_INVALID.includes(answer?.code ?? 0),
    });
  },
};
