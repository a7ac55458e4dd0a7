import type { Context } from '@/lib/context';
import { GroupCommit } from '@/lib/db/group-commit';
import { perContext } from '@/lib/per-context';

type Wanted = { appId: string; messageId: string; bytes: number };

const GROUP_BYTES = 2 * 1024 * 1024;

const READ_PAYLOADS = `
  select (select payload from teslim.message where app_id = wanted.app_id and id = wanted.id) as payload
  from unnest($1::text[], $2::text[]) with ordinality as wanted(app_id, id, place) order by place`;

async function readPayloads(ctx: Context, wanted: Wanted[]): Promise<(string | null)[]> {
  const values = [wanted.map(({ appId }) => appId), wanted.map(({ messageId }) => messageId)];
  return (await ctx.db.sql<{ payload: string | null }>(READ_PAYLOADS, values)).map(({ payload }) => payload);
}

// One query at a time, or a backlog of large payloads would take every connection from the recorder and the API.
const readerOf = perContext(
  (ctx) =>
    new GroupCommit(
      (wanted: Wanted[]) => readPayloads(ctx, wanted),
      GROUP_BYTES,
      ({ bytes }) => bytes,
    ),
);

/** Null once it has been erased. */
export function readPayload(ctx: Context, wanted: Wanted): Promise<string | null> {
  return readerOf(ctx).add(wanted);
}
