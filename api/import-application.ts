import type { z } from 'zod';
import { createApplication, defaultEnvironment } from '@/lib/applications/create-application';
import type { Application } from '@/lib/base/db/generated/client';
import { findOrCreate } from '@/lib/base/db/uid';
import { movedTo, type Path, type Refusal } from '@/lib/base/errors';
import { addEndpoint, rememberEndpoint } from '@/lib/imports/add-endpoint';
import { findImported } from '@/lib/imports/applications';
import { type EndpointPlan, type ImportedRow, planEndpoints, refused } from '@/lib/imports/plan-endpoints';
import { holdPolicy } from '@/lib/policies/hold-policy';
import { auditCreation } from './audit';
import type { Calling } from './ensure-application';
import { errorOfPart, InvalidInput } from './errors';
import { parseInput } from './input';
import {
  type ApplicationImportOut,
  importedApplication,
  importedEndpoint,
  type unreadImportIn,
} from './schemas/import';

type Body = z.output<typeof unreadImportIn>;
type Outcome = ApplicationImportOut['endpoints'][number];
type Refused = ReturnType<typeof refused>;
type Found = { state: 'new' | 'present'; app: Application | null } | Refused;
type Done = (Omit<Outcome, 'error'> & { state: 'new' | 'present' | 'deleted' }) | Refused;

function read<Value>(schema: z.ZodType<Value>, given: unknown): Value | InvalidInput {
  try {
    return parseInput(schema, given, 'body');
  } catch (error) {
    if (error instanceof InvalidInput) return error;
    throw error;
  }
}

function readEndpoint(given: unknown): ImportedRow | Error {
  const row = read(importedEndpoint, given);
  if (row instanceof Error) return row;
  return {
    ...row,
    filterTypes: [...new Set(row.filterTypes)],
    channels: row.channels ? [...new Set(row.channels)] : undefined,
  };
}

function refusalAt(path: Path, error: Error): Outcome {
  return { state: 'refused', error: errorOfPart(error as Refusal | InvalidInput, path) };
}

async function findOrMake(call: Calling, { application, dryRun }: Body): Promise<Found> {
  const fields = read(importedApplication, application);
  if (fields instanceof Error) return { state: 'refused', error: fields };
  // One policy is named for all applications, so a wrong name ends the import and is not said of each.
  if (fields.policy)
    await holdPolicy(call.ctx.db.prisma, fields.policy).catch(movedTo(() => ['application', 'policy']));
  return findOrCreate<Application | null>({
    find: () => findImported(call.ctx, fields),
    create: async () =>
      dryRun ? null : auditCreation(call, 'application.created', null, (ctx) => createApplication(ctx, fields)),
  }).then(({ row, created }): Found => ({ state: created ? 'new' : 'present', app: row }), refused);
}

async function carryOut(call: Calling, app: Application, plan: EndpointPlan): Promise<Done> {
  if (plan.state === 'present' && !plan.known) await rememberEndpoint(call.ctx, app.id, plan);
  if (plan.state !== 'new') return plan;
  const add = auditCreation(call, 'endpoint.created', app.id, (ctx) => addEndpoint(ctx, { ...call, app }, plan));
  return add.then(
    ({ id, created }): Done => ({ state: created ? 'new' : 'present', id, unsetHeaders: plan.unsetHeaders }),
    refused,
  );
}

/** Makes what is new and may be made. The endpoints of a refused application are only checked. */
export async function importApplication(call: Calling, body: Body): Promise<ApplicationImportOut> {
  const found = await findOrMake(call, body);
  const app = found.state === 'refused' ? null : found.app;
  const asked = importedApplication.shape.environment.safeParse(body.application.environment).data;
  const owner = app ?? { environment: asked ?? defaultEnvironment(call.ctx.settings) };
  const endpoints: Outcome[] = [];
  for (const [index, plan] of (await planEndpoints(call.ctx, owner, body.endpoints.map(readEndpoint))).entries()) {
    const done = app && !body.dryRun ? await carryOut(call, app, plan) : plan;
    endpoints.push(done.state === 'refused' ? refusalAt(['endpoints', index], done.error) : done);
  }
  return {
    application:
      found.state === 'refused' ? refusalAt(['application'], found.error) : { state: found.state, id: app?.id },
    endpoints,
  };
}
