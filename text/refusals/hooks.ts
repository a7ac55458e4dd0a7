import type { Wordings } from './wording';

export const HOOKS = {
  'no-hook-in-application': {
    kind: 'not-found',
    en: 'There is no hook "{name}" in an application "{app}".',
    tr: '“{app}” uygulamasında “{name}” diye bir hook yok.',
  },
  'no-hook': { kind: 'not-found', en: 'There is no hook "{name}".', tr: '“{name}” hook’u artık yok.' },
  'gates-only': {
    kind: 'invalid',
    en: 'Only a gate has a decision to read, so an action takes no {field}.',
    tr: 'Yalnızca bir gate’in okunacak bir kararı vardır; action {field} almaz.',
  },
  'limit-hooks': {
    kind: 'invalid',
    en: 'An application has at most {count} hooks. Delete one first.',
    tr: 'Bir uygulamanın en çok {count} hook’u olabilir. Önce birini silin.',
  },
  'hook-timeout': {
    kind: 'invalid',
    en: 'must be more than 0 and at most 10s',
    tr: '0’dan büyük ve en çok 10s olmalı',
  },
  'not-plain-value': {
    kind: 'invalid',
    en: 'must be a text, a number, true or false',
    tr: 'bir metin, bir sayı, true ya da false olmalı',
  },
} as const satisfies Wordings;
