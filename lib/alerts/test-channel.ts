import type { Context } from '@/lib/context';
import type { ChannelFault } from '@/policy/alerts/pace';
import { findChannel, type Owner } from './find-channel';
import { sendText, styleOf } from './send-text';
import { wakeChannel } from './serve-channel';
import { composeTest } from './text/compose';

/** Sends a test text now, with no retry. If it arrives, a refused channel is in use again, and what waits goes at once. */
export async function testChannel(
  ctx: Context,
  owner: Owner,
  id: string,
): Promise<{ succeeded: boolean; error: string | null; cause?: ChannelFault }> {
  const channel = await findChannel(ctx, owner, id);
  const verdict = await sendText(ctx, channel, composeTest(await styleOf(ctx, channel), owner?.app.name));
  if (verdict.result !== 'sent') return { succeeded: false, error: verdict.error, cause: verdict.cause };
  await wakeChannel(ctx, channel);
  return { succeeded: true, error: null };
}
