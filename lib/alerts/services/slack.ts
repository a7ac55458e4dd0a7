import { postJson, type Service, verdictOf } from './service';

export const slack: Service<{ kind: 'slack'; url: string }> = {
  maxLength: 4000,
  // Links and mentions are both written in angle brackets.
  escape: (line) => line.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
  async send({ sender }, { url }, { body }) {
    const plain = { mrkdwn: false, unfurl_links: false, unfurl_media: false };
    const exchange = await postJson(sender, url, { text: body, ...plain });
    return verdictOf(exchange, {
      // Slack's errors are one word, such as channel_is_archived. Another server's page may quote the secret path.
      said: /^[a-z_]+$/.exec(exchange.responseHead?.toString() ?? '')?.[0],
      lasting: (status) => [403, 404, 410].includes(status),
    });
  },
};
