import type { Settings } from '@/lib/base/settings';
import { SETTINGS_KEY_NAME } from '@/policy/access';
import { hashToken } from './bearer-token';
import { type Caller, COMMAND, type Maker, NO_MAKER } from './caller';

/** Begins the key that the command makes up for itself, in the place of TESLIM_API_KEY. */
const COMMAND_PREFIX = 'tsl_local_';

/** The caller, if this is the hash of the key in the settings. */
export function settingsCaller({ apiKey }: Settings, hash: string): Caller | null {
  // Hashes are compared, so the time that it takes says nothing about the key.
  if (!apiKey || hash !== hashToken(apiKey)) return null;
  if (apiKey.startsWith(COMMAND_PREFIX)) return COMMAND;
  return { ...COMMAND, name: SETTINGS_KEY_NAME, maker: { ...NO_MAKER, makerSetting: hash } };
}

/**
 * Whether something stems from a TESLIM_API_KEY that has since been changed. It is refused and not deleted,
 * so that one process that starts with a wrong setting destroys nothing.
 */
export function isStopped({ apiKey }: Settings, { makerSetting }: Pick<Maker, 'makerSetting'>): boolean {
  return makerSetting !== null && makerSetting !== hashToken(apiKey ?? '');
}
