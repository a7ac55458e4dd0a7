import type { Context } from '@/lib/context';
import { echoesOf, maskEchoes } from '@/lib/engine/send/echoes';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { secretsInHeader, secretsInRequests } from '@/lib/engine/send/request-secrets';

const BATCH = 500;

/** Migration 0004 leaves one for each endpoint: the newest attempt still to do, and the headers that release 0.1 stored. */
type Task = { name: string; endpointId: string; last: string; sent: [string, string][]; sealed: string | null };

type Response = {
  deliveryId: string;
  id: string;
  headers: Record<string, string> | null;
  head: Buffer | null;
  cut: boolean;
};

const NEXT_TASK = `
  select name, task.*, (select sealed from teslim.endpoint where id = "endpointId")
  from (select * from teslim.setting where starts_with(name, 'unmasked:') limit 1) as setting,
    json_to_record(value::json) as task ("endpointId" text, last text, sent json)`;

const READ = `
  select delivery_id as "deliveryId", id, response_headers as headers, response_head as head, response_cut as cut
  from teslim.attempt where endpoint_id = $1 and id <= $2 order by id desc limit ${BATCH}`;

// One that has been erased meanwhile stays so.
const WRITE = `
  update teslim.attempt set response_headers = $3, response_head = $4
  where delivery_id = $1 and id = $2 and response_headers is not null`;

const MOVE_ON = `update teslim.setting set value = jsonb_set(value::jsonb, '{last}', to_jsonb($2::text)) where name = $1`;

async function mask(ctx: Context, { deliveryId, id, headers, head, cut }: Response, echoes: string[]): Promise<void> {
  if (!headers) return;
  const masked = JSON.stringify(headers, (_, value: unknown) =>
    typeof value === 'string' ? maskEchoes(value, echoes) : value,
  );
  const maskedHead = head && Buffer.from(maskEchoes(head.toString('latin1'), echoes, cut), 'latin1');
  if (masked === JSON.stringify(headers) && (!head || maskedHead?.equals(head))) return;
  await ctx.db.sql(WRITE, [deliveryId, id, masked, maskedHead]);
}

/** Masks one batch of the responses that release 0.1 stored with quotes of a request's secrets. False once none is left. */
export async function maskOldResponses(ctx: Context): Promise<boolean> {
  const [task] = await ctx.db.sql<Task>(NEXT_TASK);
  if (!task) return false;
  const current = task.sealed ? secretsInRequests(ctx.vault.open<EndpointSecrets>(task.sealed)) : [];
  const echoes = echoesOf([...current, ...task.sent.flatMap(secretsInHeader)]);
  const responses = await ctx.db.sql<Response>(READ, [task.endpointId, task.last]);
  for (const response of responses) await mask(ctx, response, echoes);
  const last = responses[BATCH - 1]?.id;
  if (last) await ctx.db.sql(MOVE_ON, [task.name, last]);
  else await ctx.db.sql('delete from teslim.setting where name = $1', [task.name]);
  return true;
}
