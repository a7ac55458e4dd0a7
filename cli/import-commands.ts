import { type Command, Option } from 'commander';
import { BodyFormat, Environment } from '@/lib/base/db/generated/enums';
import { httpUrl, notEmpty, withServerOptions } from './options';

function withImportOptions(command: Command): Command {
  return withServerOptions(command)
    .option('--dry-run', 'check everything and print the plan, but write nothing')
    .option('--skip-invalid', 'import the rest, even if some of it is refused')
    .addOption(
      new Option('--environment <name>', 'of new applications; only a sandbox accepts http URLs').choices(
        Object.values(Environment),
      ),
    );
}

export function addImportCommands(parent: Command): void {
  const load = (): Promise<typeof import('./commands/import')> => import('./commands/import');
  withImportOptions(parent.command('svix'))
    .description('import applications, endpoints and event types from Svix, with the token in SVIX_AUTH_TOKEN')
    .requiredOption('--from <url>', "the address of Svix's API", httpUrl)
    .option('--policy <name>', 'the policy of new applications', notEmpty, 'svix')
    .action(async (options) => (await load()).importSvix(options));
  withImportOptions(parent.command('csv'))
    .argument('<file>', 'columns: application, url, and optionally name, secret, event_types, description, disabled')
    .description('import applications and endpoints from a table with a row for each endpoint')
    .option('--policy <name>', "the policy of new applications (default: the server's)", notEmpty)
    .addOption(
      new Option('--format <format>', "the form of the body (default: the policy's)").choices(
        Object.values(BodyFormat),
      ),
    )
    .action(async (file, options) => (await load()).importCsv(file, options));
}
