import { Command, InvalidArgumentError } from 'commander';

function parseRounds(text: string): number {
  if (!/^[1-9]\d?$/.test(text.trim())) throw new InvalidArgumentError('It must be a whole number from 1 to 99.');
  return Number(text);
}

const command = new Command('npm run bench --')
  .argument('[sections...]', 'by default, all of them')
  .option('--rounds <number>', 'how often the contenders take turns', parseRounds, 3)
  .option('--neighbour <text...>', 'only the neighbours whose names hold one of these')
  .parse();

export const options = { sections: command.args, ...command.opts<{ rounds: number; neighbour?: string[] }>() };
