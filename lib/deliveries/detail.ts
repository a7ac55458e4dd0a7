import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { bodyOf } from '@/lib/engine/send/body';
import { type Doubt, doubtOf } from '@/policy/doubt';
import { NO_PLAN, type Plan, planOf } from '@/policy/plan';
import { type DescribedDelivery, describeDelivery } from './describe';
import { noSuchDelivery } from './find';
import { type Attempt, deliveriesOfMessages, type Delivery, readAttempts } from './read-rows';
import { readScripted } from './read-scripted';
import { responsesFor, type ShownResponse } from './show-responses';
import { asPending, readStandings } from './standing';

type ShownAttempt = Attempt & ShownResponse & { doubt: Doubt | null };

export type DeliveryDetail = DescribedDelivery &
  Plan & {
    policy: string;
    requestBody: string | null;
    attempts: ShownAttempt[];
    related: Delivery[];
    /** `requestBody` is what a script made. */
    showsScripted: boolean;
  };

export async function detailOf(ctx: Context, scope: Scope, id: string): Promise<DeliveryDetail> {
  const { prisma, sql } = ctx.db;
  const delivery = await describeDelivery(ctx, scope, id);
  const { appId, endpointId, messageId } = delivery;
  const [standings, message, attempts, siblings] = await Promise.all([
    readStandings(ctx, appId, [endpointId]),
    prisma.message.findUnique({ where: { appId_id: { appId, id: messageId } } }),
    readAttempts(sql, [delivery]),
    deliveriesOfMessages(sql, appId, [messageId]),
  ]);
  const standing = standings.get(endpointId);
  if (!standing || !message) throw noSuchDelivery(id);

  const pending = asPending(delivery);
  const facts = { inFlight: delivery.inFlight };
  const plan = pending ? planOf(standing.policy, standing.health, pending, ctx.clock.now(), facts) : NO_PLAN;
  const { createdAt } = message;
  const latest = attempts.at(-1);
  const made = latest && (await readScripted(ctx, scope, id, latest));
  const payload = made === 'withheld' ? null : (made !== 'unsent' && made?.payload) || message.payload;
  const format = latest?.format ?? standing.format;
  const responseOf = await responsesFor(ctx, scope, attempts);
  return {
    ...delivery,
    ...plan,
    policy: standing.policyName,
    requestBody: payload && bodyOf(format, { ...message, messageId, payload, createdAt: createdAt.getTime() }),
    showsScripted: typeof made === 'object' && Boolean(made?.payload),
    attempts: attempts.map((attempt) => {
      const response = responseOf(attempt, delivery);
      const doubt = doubtOf(delivery.kind, attempt.succeeded, response.responseBody);
      return { ...attempt, ...response, doubt };
    }),
    related: siblings.filter((sibling) => sibling.endpointId === endpointId),
  };
}
