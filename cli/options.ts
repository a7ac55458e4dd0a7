import { type Command, InvalidArgumentError } from 'commander';
import { DURATION_FORM, parseDuration } from '@/policy/time';
import { DEFAULT_DATA_DIR } from './server-file';

export type ServerOptions = { url?: string; key?: string; data: string; json?: boolean };

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && +text >= min && +text <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

export const portNumber = wholeNumber(0, 65535);

export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms === null) throw new InvalidArgumentError(`It must be ${DURATION_FORM}.`);
  return ms;
}

export function httpUrl(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url.href;
  throw new InvalidArgumentError('It must be a URL that starts with http:// or https://.');
}

/** An unset shell variable gives an empty argument, which would name some other route. */
export function appName(text: string): string {
  if (text.trim()) return text.trim();
  throw new InvalidArgumentError("It must be an application's id or uid.");
}

/** An unset shell variable gives an empty argument. As a host that means every address, and as a folder the working one. */
export function notEmpty(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError('It must not be empty.');
}

export function withServerOptions(command: Command): Command {
  return command
    .option('--url <url>', "the server's address (default: TESLIM_URL)", httpUrl)
    .option('--key <key>', 'an API key (default: TESLIM_API_KEY)')
    .option('--data <dir>', 'the data folder of a server on this machine', notEmpty, DEFAULT_DATA_DIR)
    .option('--json', 'print the result as JSON');
}
