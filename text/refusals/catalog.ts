import type { Wordings } from './wording';

export const CATALOG = {
  'type-renamed': {
    kind: 'invalid',
    en: 'must be the name in the path: an event type cannot be renamed',
    tr: 'yoldaki adla aynı olmalı: bir olay türünün adı değiştirilemez',
  },
  'no-event-type': {
    kind: 'not-found',
    en: 'The catalog has no event type "{name}".',
    tr: 'Katalogda “{name}” diye bir olay türü yok.',
  },
  'event-type-exists': {
    kind: 'conflict',
    en: 'The catalog already has "{name}".',
    tr: 'Katalogda “{name}” zaten var.',
  },
  'event-type-archived': {
    kind: 'conflict',
    en: 'The catalog has "{name}" as an archived type. Restore it, or choose another name.',
    tr: '“{name}” katalogda arşivlenmiş olarak duruyor. Arşivden çıkarın ya da başka bir ad seçin.',
  },
  'examples-not-list': {
    kind: 'invalid',
    en: 'A schema’s "examples" must be a list.',
    tr: 'Şemadaki “examples” bir liste olmalı.',
  },
} as const satisfies Wordings;
