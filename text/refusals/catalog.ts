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
  'schema-invalid': {
    kind: 'invalid',
    en: 'The schema is not valid at {place}: {why}.',
    tr: 'Şema {place} konumunda geçersiz: {why}.',
  },
  'schema-bad-pattern': {
    kind: 'invalid',
    en: 'The pattern at {place} is not a regular expression that JavaScript knows.',
    tr: '{place} konumundaki desen, JavaScript’in tanıdığı bir düzenli ifade değil.',
  },
  'schema-too-large': {
    kind: 'invalid',
    en: 'The schema at {place} has more than 1 MiB, with all that it refers to.',
    tr: '{place} konumundaki şema, başvurduklarıyla birlikte 1 MiB’ı aşıyor.',
  },
  'schema-too-complex': {
    kind: 'invalid',
    en: 'The schema of {type} is too large to check payloads against.',
    tr: '{type} şeması, payload’ları denetlemek için fazla büyük.',
  },
  'ref-unresolved': {
    kind: 'invalid',
    en: 'The reference "{ref}" at {place} leads to nothing.',
    tr: '{place} konumundaki “{ref}” başvurusu hiçbir yere çıkmıyor.',
  },
  'ref-outside': {
    kind: 'invalid',
    en: 'The reference "{ref}" at {place} leads to another document, and none is fetched. Bundle them into one.',
    tr: '{place} konumundaki “{ref}” başvurusu başka bir belgeye çıkıyor; başka belge indirilmez. Hepsini tek belgede toplayın.',
  },
  'ref-loop': {
    kind: 'invalid',
    en: 'The reference at {place} leads back to itself without entering a field or an item.',
    tr: '{place} konumundaki başvuru, bir alana ya da öğeye girmeden kendine dönüyor.',
  },
  'spec-one-of-two': {
    kind: 'invalid',
    en: 'Give the document as either spec or specRaw.',
    portal: 'Choose a file, or paste the document.',
    tr: 'Bir dosya seçin ya da belgeyi yapıştırın.',
  },
  'spec-request-too-large': {
    kind: 'too-large',
    en: 'The request is too large: an OpenAPI document may have 16 MiB.',
    tr: 'İstek çok büyük: bir OpenAPI belgesi en çok 16 MiB olabilir.',
  },
  'spec-unreadable': {
    kind: 'invalid',
    en: 'The document is neither JSON nor YAML: {why} (line {line}, column {column}).',
    tr: 'Belge ne JSON ne de YAML: {why} (satır {line}, sütun {column}).',
  },
  'spec-too-large': {
    kind: 'invalid',
    en: 'The document is too large or too deep once its aliases and references are written out.',
    tr: 'Belge, takma adları ve başvuruları açılınca fazla büyük ya da fazla derin oluyor.',
  },
  'spec-no-webhooks': {
    kind: 'invalid',
    en: 'The document has no "webhooks" or "x-webhooks" with anything in it.',
    tr: 'Belgede dolu bir “webhooks” ya da “x-webhooks” yok.',
  },
  'spec-too-many-types': {
    kind: 'invalid',
    en: 'The document has more than {most} webhooks.',
    tr: 'Belgede {most} taneden fazla webhook var.',
  },
  'spec-bad-name': {
    kind: 'invalid',
    en: 'The webhook at {place} needs another name: an event type has up to 256 letters, digits, dots, dashes and underscores.',
    tr: '{place} konumundaki webhook’a başka bir ad gerek: bir olay türü en çok 256 harf, rakam, nokta, tire ve alt çizgiden oluşur.',
  },
  'spec-no-operation': {
    kind: 'invalid',
    en: 'The webhook at {place} has no operation, such as "post".',
    tr: '{place} konumundaki webhook’ta “post” gibi bir işlem yok.',
  },
  'catalog-private': {
    kind: 'not-found',
    en: 'The event catalog is not public.',
    tr: 'Olay kataloğu herkese açık değil.',
  },
  'payload-lacks-field': {
    kind: 'invalid',
    en: 'The schema of {type} requires {field}.',
    tr: '{type} şeması {field} alanını zorunlu tutuyor.',
  },
  'payload-extra-field': {
    kind: 'invalid',
    en: 'The schema of {type} does not allow {field}.',
    tr: '{type} şeması {field} alanına izin vermiyor.',
  },
  'payload-breaks-rule': {
    kind: 'invalid',
    en: 'The schema of {type} wants {field} to meet {rule}.',
    tr: '{type} şemasına göre {field} şu kurala uymalı: {rule}.',
  },
  'payload-check-too-slow': {
    kind: 'invalid',
    en: 'Checking {field} against the schema of {type} took too long.',
    tr: '{field} değerini {type} şemasına göre denetlemek çok uzun sürdü.',
  },
  'payload-check-busy': {
    kind: 'unavailable',
    en: 'Too many payloads were waiting, so one was not checked against the schema of {type}.',
    tr: 'Bekleyen çok fazla payload olduğundan biri {type} şemasına göre denetlenemedi.',
  },
} as const satisfies Wordings;
