import pMap from 'p-map';
import type { ErrorOut } from '@/api/schemas/error';
import type { ApplicationImportOut, EventTypeImportIn } from '@/api/schemas/import';
import type { Client } from '@/client/client';
import { CommandError, Refusal } from '@/lib/base/errors';
import { MAX_ENDPOINTS } from '@/lib/endpoints/create-endpoint';
import type { Remark, Source, SourceApplication, SourceEndpoint } from './source';

// Leaves most of a running server's connections to its own traffic.
const CALLS_AT_ONCE = 4;

type Counts = { new: number; present: number };

export type Report = {
  eventTypes: Counts;
  applications: Counts;
  endpoints: Counts & { deleted: number; newSecrets: number };
  /** What is added. */
  plan: Remark[];
  /** What someone must do before an endpoint can be resumed. */
  leftToSet: Remark[];
  notes: Remark[];
  problems: Remark[];
};

type Outcome = ApplicationImportOut['endpoints'][number];

export const counted = (count: number, thing: string): string =>
  `${count.toLocaleString('en')} ${thing}${count === 1 ? '' : 's'}`;

/** The server names a place in the request, and the user knows only the source's own names. */
function reasonOf({ detail }: ErrorOut, { fieldNames = {} }: Source): string {
  const place = /(?<=^|; )body\.(?:application|endpoints\.\d+)(?:\.(\w+)(\S*))?: /g;
  return detail.replace(place, (_, field?: string, rest = '') =>
    field
      ? `${fieldNames[field] ?? field}${rest.replace(/^\.(\d+)$/, (_: string, n: string) => `, number ${+n + 1}`)}: `
      : '',
  );
}

function noteEndpoint(report: Report, source: Source, { where, keyWithheld }: SourceEndpoint, outcome: Outcome): void {
  const { state, differs = [], unsetHeaders = [] } = outcome;
  if (state === 'refused') return;
  report.endpoints[state]++;
  for (const name of unsetHeaders) report.leftToSet.push({ where, text: `Set the header ${name}.` });
  if (keyWithheld && state !== 'deleted')
    report.leftToSet.push({
      where,
      text: 'Svix withholds its Ed25519 key. Set that, or give the receiver the new public key.',
    });
  const fields = differs.map((field) => source.fieldNames?.[field] ?? field).join(', ');
  if (fields) report.notes.push({ where, text: `Left as it is in Teslim, where these differ: ${fields}.` });
}

function noteApplication(report: Report, source: Source, app: SourceApplication, answer: ApplicationImportOut): void {
  const { state, id, error } = answer.application;
  const { where, fields } = app;
  if (error) report.problems.push({ where, text: reasonOf(error, source) });
  const overLimit = new Refusal('limit-endpoints', { count: MAX_ENDPOINTS }).message;
  app.endpoints.forEach((endpoint, place) => {
    const outcome = answer.endpoints[place];
    const text = outcome ? outcome.error && reasonOf(outcome.error, source) : overLimit;
    if (text) report.problems.push({ where: endpoint.where, text });
    else if (!error && outcome) noteEndpoint(report, source, endpoint, outcome);
    else if (endpoint.where !== where)
      report.problems.push({ where: endpoint.where, text: `Its application is refused (${where}).` });
  });
  if (state !== 'new' && state !== 'present') return;

  report.applications[state]++;
  if (fields.id && state === 'present' && id !== fields.id && fields.uid)
    report.notes.push({
      where,
      text: `It was in Teslim first, as ${id}. Publish to it by its uid, not by ${fields.id}.`,
    });
  const added = app.endpoints.filter((_, place) => answer.endpoints[place]?.state === 'new');
  const unsigned = added.filter((each) => each.fields.secret === undefined).length;
  report.endpoints.newSecrets += unsigned;
  const endpoints = counted(added.length, 'new endpoint') + (unsigned > 0 ? ` (${unsigned} with a new secret)` : '');
  if (state === 'new' || added.length > 0)
    report.plan.push({
      where: `Application ${fields.uid ?? fields.id}`,
      text: state === 'new' ? `New, with ${endpoints}.` : `Gets ${endpoints}.`,
    });
}

/** Sends all of it to the server, which checks it and, unless it is a `dryRun`, adds what is new and not refused. */
export async function sendSource(
  client: Client,
  source: Source,
  dryRun: boolean,
  show: (text: string) => void,
): Promise<Report> {
  const report: Report = {
    eventTypes: { new: 0, present: 0 },
    applications: { new: 0, present: 0 },
    endpoints: { new: 0, present: 0, deleted: 0, newSecrets: 0 },
    ...{ plan: [], leftToSet: [], notes: [...source.notes], problems: [...source.problems] },
  };
  const [verb, atOnce] = [dryRun ? 'Checking' : 'Importing', { concurrency: CALLS_AT_ONCE }];

  async function sendType(type: EventTypeImportIn, done: number): Promise<void> {
    show(`${verb} event type ${done + 1} of ${source.eventTypes.length}`);
    const where = `Event type ${type.name}`;
    try {
      const { state } = await client('POST /import/event-type', { body: { ...type, dryRun } });
      report.eventTypes[state]++;
      if (state === 'new') report.plan.push({ where, text: 'New.' });
    } catch (error) {
      // A refusal that names no field is not this type's own.
      if (!(error instanceof CommandError) || error.path.length === 0) throw error;
      report.problems.push({ where, text: error.message.replace(/^.*?(?=: )/, () => error.path.join('.')) });
    }
  }

  async function sendApplication(app: SourceApplication, done: number): Promise<void> {
    show(`${verb} application ${done + 1} of ${source.applications.length}`);
    const endpoints = app.endpoints.slice(0, MAX_ENDPOINTS).map(({ fields }) => fields);
    const body = { dryRun, application: app.fields, endpoints };
    noteApplication(report, source, app, await client('POST /import/application', { body }));
  }

  await pMap(source.eventTypes, sendType, atOnce);
  await pMap(source.applications, sendApplication, atOnce);
  const { compare } = new Intl.Collator('en', { numeric: true });
  for (const remarks of [report.plan, report.leftToSet, report.notes, report.problems])
    remarks.sort((a, b) => compare(a.where, b.where));
  return report;
}
