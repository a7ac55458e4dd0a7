import type { ImportedApplication, ImportedEndpoint } from '@/api/schemas/import';
import { findServer } from '@/cli/find-server';
import { patientFetch } from '@/cli/import/patient-fetch';
import { readCsv } from '@/cli/import/read-csv';
import { readSvix } from '@/cli/import/read-svix';
import { counted, type Report, sendSource } from '@/cli/import/send-source';
import type { Remark, Source } from '@/cli/import/source';
import { svixApi } from '@/cli/import/svix-api';
import type { ServerOptions } from '@/cli/options';
import { printable } from '@/cli/printable';
import { clearProgress, progressShower } from '@/cli/progress';
import { readTextFile } from '@/cli/read-document';
import { CommandError } from '@/lib/base/errors';

type Options = ServerOptions &
  Pick<ImportedApplication, 'policy' | 'environment'> &
  Pick<ImportedEndpoint, 'format'> & { dryRun?: boolean; skipInvalid?: boolean };

// Some 400,000 endpoints.
const MAX_FILE_MIB = 64;

function section(title: string, remarks: Remark[]): string {
  const lines = remarks.map(({ where, text }) => `  ${`${where}: ${text}`.replace(/\s+/g, ' ')}\n`);
  return lines.length > 0 ? printable(`${title}\n${lines.join('')}`) : '';
}

function summaryOf({ eventTypes, applications, endpoints }: Report, written: boolean): string {
  const all = (state: 'new' | 'present'): string =>
    `${counted(applications[state], 'application')}, ${counted(endpoints[state], 'endpoint')} and ${counted(eventTypes[state], 'event type')}`;
  return [
    `${written ? 'Imported' : 'Would import'} ${all('new')}.`,
    endpoints.newSecrets > 0 &&
      `With a new secret, which its receiver does not know yet: ${counted(endpoints.newSecrets, 'endpoint')}.`,
    applications.present + eventTypes.present > 0 && `Already there, and left as they are: ${all('present')}.`,
    endpoints.deleted > 0 &&
      `Deleted since an earlier import, and not brought back: ${counted(endpoints.deleted, 'endpoint')}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

async function run(options: Options, read: (show: (text: string) => void) => Promise<Source>): Promise<void> {
  const { policy, environment, format, dryRun, skipInvalid, json } = options;
  const show = progressShower();
  const client = findServer(options, patientFetch('Teslim', show));
  // Reading may take minutes, so a wrong key or policy is found first.
  const application = { name: 'import', uid: 'import', policy };
  await client('POST /import/application', { body: { dryRun: true, application, endpoints: [] } });

  const source = await read(show);
  for (const app of source.applications) {
    Object.assign(app.fields, { policy, environment });
    for (const { fields } of app.endpoints) fields.format ??= format;
  }
  let report = await sendSource(client, source, true, show);
  const isStopped = (): boolean => report.problems.length > 0 && !skipInvalid;
  const written = !dryRun && !isStopped();
  if (written) {
    report = await sendSource(client, source, false, show).catch((error: unknown) => {
      if (!(error instanceof CommandError)) throw error;
      throw new CommandError(error.kind, `${error.message} Part may be imported: run the command again to go on.`);
    });
  }

  clearProgress();
  if (json) console.log(JSON.stringify({ written, ...report }));
  else {
    process.stderr.write(section(skipInvalid ? 'Skipped:' : 'Refused:', report.problems));
    if (written || !isStopped()) {
      const plan = section('Plan:', dryRun ? report.plan : []);
      const left = section('Left to set. These are imported paused, so resume each afterwards:', report.leftToSet);
      console.log(plan + section('Notes:', report.notes) + left + summaryOf(report, written));
    }
  }
  if (!isStopped()) return;
  const outcome = written ? 'The rest is imported.' : 'Nothing was written. Mend them, or add --skip-invalid.';
  // A pipe may still be taking the list, and an error ends the process at once.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  throw new CommandError('invalid', `Found ${counted(report.problems.length, 'problem')}. ${outcome}`);
}

export async function importCsv(file: string, options: Options): Promise<void> {
  const source = readCsv(file, await readTextFile(file, MAX_FILE_MIB, 'CSV UTF-8'));
  await run(options, async () => source);
}

export async function importSvix(options: Options & { from: string }): Promise<void> {
  const token = process.env.SVIX_AUTH_TOKEN?.trim() ?? '';
  if (!/^[!-~]+$/.test(token))
    throw new CommandError('invalid', 'Set SVIX_AUTH_TOKEN to an API key of Svix: the key alone, with no spaces.');
  const { origin, pathname } = new URL(options.from);
  const base = origin + pathname.replace(/(\/api\/v1)?\/*$/, '');
  await run(options, (show) => readSvix(svixApi(base, token, patientFetch('Svix', show)), show));
}
