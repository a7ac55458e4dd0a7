'use client';

import { useTranslations } from 'next-intl';
import type { Texts } from '@/text/portal';

type Thing = keyof Texts['audit']['things'];
type Deed = keyof Texts['audit']['deeds'];

/** Words an action, or its first words. One that has no wording keeps its name. */
export function useActionName(): (action: string) => string {
  const t = useTranslations('audit');
  return (action) => {
    const words = action.split('.');
    const whole = `things.${words.join('_') as Thing}` as const;
    if (t.has(whole)) return t(whole);
    const [thing, deed] = [`things.${words.slice(0, -1).join('_') as Thing}`, `deeds.${words.at(-1) as Deed}`] as const;
    return t.has(thing) && t.has(deed) ? t(deed, { thing: t(thing) }) : action;
  };
}
