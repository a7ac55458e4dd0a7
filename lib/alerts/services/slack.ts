import { postJson, type Service, verdictOf } from './service';

const CHANNEL_IS_GONE =
  /^(no_service(_id)?|no_team|no_active_hooks|team_disabled|invalid_token|action_prohibited|(channel|user)_not_found|channel_is_archived|posting_to_general_channel_denied)$/;
const TEXT_IS_INVALID = /^(invalid_payload|no_text|msg_too_long)$/;

export const slack: Service<{ kind: 'slack'; url: string }> = {
  maxLength: 4000,
  // Links and mentions are both written in angle brackets.
  escape: (line) => line.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
  async send(ctx, { url }, { body }) {
    const plain = { mrkdwn: false, unfurl_links: false, unfurl_media: false };
    const exchange = await postJson(ctx, url, { text: body, ...plain });
    // Slack's errors are one word, such as channel_is_archived. Another server's page may quote the secret path.
    const said = /^[a-z_]+$/.exec(exchange.responseHead?.toString().trim() ?? '')?.[0] ?? '';
    return verdictOf(exchange, {
      said,
      channelIsGone: CHANNEL_IS_GONE.test(said),
      textIsInvalid: TEXT_IS_INVALID.test(said),
    });
  },
};
