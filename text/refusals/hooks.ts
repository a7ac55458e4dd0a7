import type { Wordings } from './wording';

export const HOOKS = {
  'no-hook-in-application': {
    kind: 'not-found',
    en: 'There is no hook "{name}" in an application "{app}".',
    tr: '“{app}” uygulamasında “{name}” diye bir kanca yok.',
  },
  'no-hook': { kind: 'not-found', en: 'There is no hook "{name}".', tr: '“{name}” kancası artık yok.' },
  'hook-exists': {
    kind: 'conflict',
    en: 'A hook named "{name}" exists already. Edit that one, or choose another name.',
    tr: '“{name}” adlı bir kanca zaten var. Onu düzenleyin ya da başka bir ad seçin.',
  },
  'gates-only': {
    kind: 'invalid',
    en: 'Only a gate has a decision to read, so an action takes no {field}.',
    tr: 'Yalnızca bir kapının okunacak bir kararı vardır; eylem {field} almaz.',
  },
  'limit-hooks': {
    kind: 'invalid',
    en: 'An application has at most {count} hooks. Delete one first.',
    tr: 'Bir uygulamanın en çok {count} kancası olabilir. Önce birini silin.',
  },
  'hook-timeout': {
    kind: 'invalid',
    en: 'must be more than 0 and at most 10s',
    tr: '0’dan büyük ve en çok 10 saniye olmalı',
  },
  'not-plain-value': {
    kind: 'invalid',
    en: 'must be a text, a number, true or false',
    tr: 'bir metin, bir sayı, true ya da false olmalı',
  },
} as const satisfies Wordings;
