import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Language, LANGUAGES } from '@/text/translator';
import { duration, wholeNumber } from './options';

function language(text: string): Language {
  const known = LANGUAGES.find((each) => each === text.trim().toLowerCase());
  if (known) return known;
  throw new InvalidArgumentError(`It must be ${LANGUAGES.join(' or ')}.`);
}

export function addLabCommands(program: Command): void {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  program
    .command('simulate [file]')
    .description('run a scenario file, or an outage, in virtual time')
    .option('--policy <name|file>', "a preset or a policy's JSON file; repeat it to compare several", collect)
    .option('--outage <duration>', 'in place of a file: the receiver answers 503 for this long', duration)
    .option('--every <duration>', 'with --outage: the time between messages (default: 1m)', duration)
    .option('--seed <number>', 'turn jitter on, with this seed', wholeNumber(0, 2 ** 32 - 1))
    .option('--json', 'print the result as JSON')
    .action(async (file, options) => (await import('./commands/simulate')).simulateCommand(file, options));
  program
    .command('policy')
    .description('what a policy promises')
    .command('show <name|file>')
    .description("print the contract of a preset, or of a policy's JSON file, as Markdown")
    .addOption(new Option('--lang <language>', LANGUAGES.join(' or ')).argParser(language).default('en'))
    .option('--json', 'print the contract as JSON')
    .action(async (given, options) => (await import('./commands/policy')).showPolicy(given, options));
}
