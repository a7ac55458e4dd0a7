import type { Client, ClientOptions } from '@/client/client';
import { CommandError } from '@/lib/base/errors';
import { readVariables } from '@/lib/base/settings';
import { remoteClient } from './client';
import { urlOf } from './http-server';
import type { ServerOptions } from './options';
import { readServerFile } from './server-file';

/** By the options, else the settings, else the file of a server that runs in the data folder. */
export function findServer(
  { url: givenUrl, key: givenKey, data }: ServerOptions,
  fetch?: ClientOptions['fetch'],
): Client {
  const { TESLIM_URL, TESLIM_API_KEY, TESLIM_HOST: host, PORT: port } = readVariables(process.env);
  const running = readServerFile(data);
  const wanted = givenUrl?.replace(/\/(api\/v1\/?)?$/, '') ?? TESLIM_URL;
  const key = givenKey?.trim() ?? TESLIM_API_KEY;
  // Checked here, because Commander's refusal would repeat it.
  if (key && !/^[!-~]+$/.test(key))
    throw new CommandError('invalid', '--key must be the key alone: ASCII, with no spaces.');
  if (key) return remoteClient(wanted ?? running?.url ?? urlOf({ host, port }), key, fetch);
  // The file's key goes to the server that wrote it, and to no other.
  if (running && (!givenUrl || wanted?.replace('//localhost:', '//127.0.0.1:') === running.url)) {
    return remoteClient(running.url, running.key, fetch);
  }
  throw new CommandError(
    'unauthenticated',
    wanted
      ? `Give a key for ${wanted} with --key or TESLIM_API_KEY.`
      : `No server is running in ${data}. Start one, or name one with --url and --key.`,
  );
}
