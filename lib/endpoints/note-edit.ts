import { noteAudit } from '@/lib/audit/trail';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { MASK } from '@/lib/engine/send/check-url';
import { CHANGED, type Changes, type EndpointEdit } from '@/policy/audit';

type Detail = { changes?: Record<string, { from: unknown; to: unknown }>; set?: string[]; removed?: string[] };

/** Values that are masked, or that look the same, differ in a secret. */
function changesOf({ action, detail }: Omit<EndpointEdit, 'id'>): Changes {
  const { changes = {}, set = [], removed = [], ...rest } = detail as Detail;
  return Object.fromEntries([
    ...Object.entries(changes).map(([name, { from, to }]) => [
      name,
      from === to || from === MASK || to === MASK ? CHANGED : { from, to },
    ]),
    ...set.map((name) => [`headers.${name}`, CHANGED]),
    ...removed.map((name) => [`headers.${name}`, { to: null }]),
    ...(action === 'secret-rotated' ? [['secret', CHANGED]] : []),
    ...Object.entries(rest).map(([name, to]) => [name, { to }]),
  ]) as Changes;
}

/** Adds an edit to the call's entry in the audit log, from where the endpoint's history shows it. */
export function noteEdit(ctx: Context, endpoint: { id: string }, edit: Omit<EndpointEdit, 'id'>): void {
  const edits = [{ id: newId('hist', ctx.clock.now()), ...edit }];
  noteAudit(ctx, { targetId: endpoint.id, changes: changesOf(edit), edits });
}
