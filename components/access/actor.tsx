'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useBrandForViewer } from '@/components/branding/use-brand';
import { COMMAND_NAME, GUEST_NAME, SETTINGS_KEY_NAME } from '@/policy/access';

const WORDED = new Map<string, 'command' | 'settingsKey' | 'guest' | 'hidden'>([
  [COMMAND_NAME, 'command'],
  [SETTINGS_KEY_NAME, 'settingsKey'],
  [GUEST_NAME, 'guest'],
  ['***', 'hidden'],
]);

/** Who did something: a user's address or a key's name as it is, and anyone else in the viewer's language. */
export function Actor({ name }: { name: string | null }): ReactNode {
  const t = useTranslations('access.actor');
  const brand = useBrandForViewer();
  const worded = WORDED.get(name ?? '');
  return worded ? t(worded, { brand }) : name;
}
