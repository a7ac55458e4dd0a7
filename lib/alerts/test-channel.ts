import type { Context } from '@/lib/context';
import { findChannel, type Owner } from './find-channel';
import { sendText, styleOf } from './send-text';
import { composeTest } from './text/compose';

/** Sends a test text now, with no retry. If it arrives, a refused channel is in use again. */
export async function testChannel(
  ctx: Context,
  owner: Owner,
  id: string,
): Promise<{ succeeded: boolean; error: string | null }> {
  const channel = await findChannel(ctx, owner, id);
  const verdict = await sendText(ctx, channel, composeTest(styleOf(ctx, channel), owner?.app.name));
  return verdict.result === 'sent' ? { succeeded: true, error: null } : { succeeded: false, error: verdict.error };
}
