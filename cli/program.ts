import { Command, InvalidArgumentError, Option } from 'commander';
import { timeIn } from '@/api/schemas/common';
import { BodyFormat } from '@/lib/base/db/generated/enums';
import { version } from '@/package.json';
import { parseDuration } from '@/policy/time';
import { addAccessCommands } from './access-commands';
import { addImportCommands } from './import-commands';
import { addLabCommands } from './lab-commands';
import { appName, duration, httpUrl, notEmpty, portNumber, wholeNumber, withServerOptions } from './options';
import { DEFAULT_DATA_DIR } from './server-file';

// A command's code is loaded when it runs, so that `--help` and `send` wait for neither Prisma nor the worker.

function pastTime(text: string): Date {
  const agoMs = parseDuration(text);
  if (agoMs !== null) return new Date(Date.now() - agoMs);
  const time = timeIn.safeParse(text).data;
  if (time) return time;
  throw new InvalidArgumentError('It must say how long ago (3h), or be a time with its zone (2026-11-02T14:30Z).');
}

function addServingCommands(program: Command): void {
  const port = ['--port <number>', 'the port (default: PORT, or 3000)', portNumber] as const;
  const host = ['--host <host>', 'the address to listen on (default: TESLIM_HOST, or 127.0.0.1)', notEmpty] as const;
  const data = [
    '--data <dir>',
    `the embedded database's folder, made if need be (default: ${DEFAULT_DATA_DIR}, if it holds one)`,
    notEmpty,
  ] as const;
  program
    .command('start')
    .description('run the portal, the API and a worker in one process')
    .option(...port)
    .option(...host)
    .option(...data)
    .option('--local', 'for a laptop: allow loopback targets, and print a sign-in link')
    .option('--demo', 'as --local, with three applications and live traffic')
    .action(async (options) => (await import('./commands/start')).start(options));
  program
    .command('web')
    .description('run the portal and the API')
    .option(...port)
    .option(...host)
    .action(async (options) => (await import('./commands/web-and-worker')).web(options));
  program
    .command('worker')
    .description('run a worker')
    .option('--port <number>', 'serve health, readiness and metrics on this port', portNumber)
    .option(...host)
    .action(async (options) => (await import('./commands/web-and-worker')).worker(options));
  program
    .command('migrate')
    .description('apply migrations and exit')
    .option(...data)
    .option('--json', 'print the result as JSON')
    .action(async (options) => (await import('./commands/migrate')).migrate(options));
}

function addAdminCommands(admin: Command): void {
  const load = (): Promise<typeof import('./commands/admin')> => import('./commands/admin');
  addAccessCommands(admin);
  addRetractionCommands(admin);
  withServerOptions(admin.command('rekey'))
    .description('encrypt everything that is stored with the new TESLIM_SECRET')
    .action(async (options) => (await load()).rekey(options));
  admin
    .command('distribute')
    .description('spread the installation at DATABASE_URL over the nodes of its Citus cluster')
    .option('--shards <count>', 'how many parts the applications are dealt into', wholeNumber(1, 256), 16)
    .option('--dry-run', 'only say what it would do')
    .option('--json', 'print the result as JSON')
    .action(async (options) => (await import('./commands/admin-distribute')).distribute(options));
  withServerOptions(admin.command('set-retention <duration>'))
    .description('set how long messages and deliveries are kept, such as 30d, and say what that deletes')
    .option('--dry-run', 'only say what it would delete')
    .action(async (duration, options) => (await load()).setRetention(duration, options));
  withServerOptions(admin.command('recover'))
    .description('send again what every endpoint has missed')
    .requiredOption('--since <time>', 'how long ago (3h), or a time (2026-11-02T14:30Z)', pastTime)
    .option('--activate', 'first activate the endpoints that their policy has disabled')
    .action(async (options) => (await load()).recover(options));
}

function addRetractionCommands(admin: Command): void {
  const load = (): Promise<typeof import('./commands/admin-retract')> => import('./commands/admin-retract');
  const app = ['--app <app>', 'only this application, by its id or uid (default: all)', appName] as const;
  const addType = (type: string, types: string[] = []): string[] => [...types, ...type.split(',')];
  withServerOptions(admin.command('hold'))
    .argument('[reason]', 'what developers are told', notEmpty)
    .description('stop sending messages until `release`; with no reason, only say what is on hold')
    .option(...app)
    .action(async (reason, options) => (await load()).hold(reason, options));
  withServerOptions(admin.command('release'))
    .description('release a hold')
    .option(...app)
    .option('--force', 'even if a retraction has failed under it')
    .action(async (options) => (await load()).release(options));
  withServerOptions(admin.command('retract'))
    .description('count the messages that match, take them back, and say who already has them')
    .option('--type <types>', 'event types, separated by commas', addType)
    .option('--tag <tag>', 'a tag', notEmpty)
    .option('--text <text>', 'text in a payload, an eventId, a tag, a channel or an ordering key', notEmpty)
    .option('--since <time>', 'how long ago (3h), or a time (2026-11-02T14:30Z)', pastTime)
    .option('--until <time>', 'likewise', pastTime)
    .option(...app)
    .option('--erase', 'erase their content too')
    .option('--dry-run', 'only count')
    .option('--yes', 'do not ask after the count')
    .action(async (options) => (await load()).retract(options));
}

function addMessageCommands(program: Command): void {
  withServerOptions(program.command('send'))
    .argument('<app>', "the application's id or uid", appName)
    .argument('<type>', 'the event type, such as order.created')
    .argument('[file]', 'the payload (default: standard input)')
    .description('publish a JSON file, or standard input, as a payload')
    .option('--lines', 'publish each line as a message')
    .addOption(new Option('--event-id <id>', 'publish it only once under this id').conflicts('lines'))
    .action(async (app, type, file, options) => (await import('./commands/send')).send(app, type, file, options));
  program
    .command('receive')
    .description('print each request that arrives, and whether its signature holds')
    .option('--port <number>', 'the port, on 127.0.0.1', portNumber, 4000)
    .option('--secret <secret>', "the endpoint's signing secret")
    .option('--status <code>', 'the status to answer with', wholeNumber(200, 599), 200)
    .option('--delay <duration>', 'how long to wait before answering', duration)
    .option('--json', 'print each request as a line of JSON')
    .action(async (options) => (await import('./commands/receive')).receive(options));
  withServerOptions(program.command('listen'))
    .argument('<app>', "the application's id or uid", appName)
    .description("follow an application's feed, and post each message, signed, to a local URL")
    .requiredOption('--forward <url>', 'where to post them', httpUrl)
    .option('--secret <secret>', 'the secret to sign with (default: a new one, which is printed)')
    .addOption(
      new Option('--format <format>', 'the form of the body').choices(Object.values(BodyFormat)).default('envelope'),
    )
    .option('--from-start', 'begin with the oldest stored message, not with the next one')
    .action(async (app, options) => (await import('./commands/listen')).listen(app, options));
}

export function createProgram(): Command {
  const program = new Command('teslim')
    .description('Webhook delivery with a developer portal, on one Postgres')
    .version(version)
    // Commander puts its "Did you mean" on a second line.
    .configureOutput({ outputError: (text, write) => write(`${text.trimEnd().replaceAll('\n', ' ')}\n`) });
  addServingCommands(program);
  addAdminCommands(
    program.command('admin').description('operators, keys, rekeying, retention, recovery, hold and retraction'),
  );
  addMessageCommands(program);
  addImportCommands(program.command('import').description('move in from Svix, or from a table of URLs'));
  addLabCommands(program);
  return program;
}
