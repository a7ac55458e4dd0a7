import { Command, InvalidArgumentError } from 'commander';

function parseRounds(text: string): number {
  if (!/^[1-9]\d?$/.test(text.trim())) throw new InvalidArgumentError('It must be a whole number from 1 to 99.');
  return Number(text);
}

function parseDeliveries(text: string): number {
  if (!/^[1-9]\d{3,7}$/.test(text.trim()))
    throw new InvalidArgumentError('It must be a whole number from 1000 to 99999999.');
  return Number(text);
}

const command = new Command('npm run bench --')
  .argument('[sections...]', 'by default, all of them')
  .option('--rounds <number>', 'how often the contenders take turns', parseRounds, 3)
  .option('--neighbour <text...>', 'only the neighbours whose names hold one of these')
  .option('--deliveries <number>', 'the history that the section `upgrade` moves', parseDeliveries, 5_000_000)
  .parse();

export const options = {
  sections: command.args,
  ...command.opts<{ rounds: number; deliveries: number; neighbour?: string[] }>(),
};
