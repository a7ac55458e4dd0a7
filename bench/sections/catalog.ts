import { Client } from '@/bench/client';
import { interleave, printFigures, printRatio } from '@/bench/figures';
import { using } from '@/bench/processes';
import { addFleet } from '@/bench/seed';
import type { Stage } from '@/bench/stage';
import { publishFlatOut } from './publish';

const ENDPOINTS = 100;

// Every message fits, so both runs store and send the same. Its pattern reads the whole payload.
const SCHEMA = {
  type: 'object',
  required: ['sentAt', 'note'],
  additionalProperties: false,
  properties: {
    sentAt: { type: 'number', minimum: 0 },
    note: { $ref: '#/$defs/words' },
    state: { enum: ['placed', 'paid'] },
  },
  $defs: { words: { type: 'string', maxLength: 4096, pattern: '^[a-z ]*$' } },
};

async function enforce(client: Client): Promise<void> {
  const type = { description: '', validation: 'reject', schemas: { 1: SCHEMA } };
  await client.call('PUT', '/event-type/order.created', JSON.stringify(type));
  const answer = await client
    .call('POST', '/app/app_quick_0/msg', '{"eventType":"order.created","payload":{}}')
    .catch(String);
  if (!answer.includes('payload-lacks-field')) throw new Error(`A wrong payload was answered with ${answer}`);
}

export async function validated(stage: Stage): Promise<void> {
  const publish = (prepare?: (client: Client) => Promise<void>): Promise<number> =>
    stage.withSite(async (site) => {
      await addFleet(site, 'quick', ENDPOINTS);
      return using(site.teslim('start'), async ({ address }) => {
        const client = new Client(address);
        await prepare?.(client);
        return publishFlatOut(stage, client);
      });
    });
  const rates = await interleave({ 'no catalog': () => publish(), reject: () => publish(enforce) });
  printFigures(rates, 'a second');
  printRatio('share of the rate without', rates.reject, rates['no catalog']);
}
