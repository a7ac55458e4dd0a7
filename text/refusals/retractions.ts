import type { Wordings } from './wording';

export const RETRACTIONS = {
  'no-retraction': {
    kind: 'not-found',
    en: 'There is no retraction "{id}".',
    tr: '“{id}” diye bir geri çekme yok.',
  },
  'retraction-needs-filter': {
    kind: 'invalid',
    en: 'A retraction needs at least one of eventTypes, tag, q and since.',
    portal: 'Give at least an event type, a tag, a text or a start time.',
    tr: 'En az bir olay türü, etiket, metin ya da başlangıç zamanı verin.',
  },
  'filter-is-empty': {
    kind: 'invalid',
    en: 'is empty. Give it a value, or leave it out.',
    tr: 'boş. Bir değer verin ya da hiç göndermeyin.',
  },
  'since-in-future': {
    kind: 'invalid',
    en: 'is in the future, and a retraction covers only what has been published. Check its time zone.',
    tr: 'gelecekte; geri çekme yalnızca yayımlanmış olanı kapsar. Saat dilimini denetleyin.',
  },
  'time-unfinished': {
    kind: 'invalid',
    en: 'needs both a date and a time, or neither',
    tr: 'hem tarih hem saat içermeli ya da boş kalmalı',
  },
  'retraction-failed': {
    kind: 'conflict',
    en: 'The retraction {id} failed, and what it did not reach would be sent. Run it again, or release with force.',
    portal:
      'A retraction failed, and what it did not reach would be sent. Run it again, or use “teslim admin release --force”.',
    tr: 'Bir geri çekme başarısız oldu; ulaşamadığı mesajlar gönderilirdi. Yeniden çalıştırın ya da “teslim admin release --force” kullanın.',
  },
  'message-retracted': {
    kind: 'conflict',
    en: 'This message was retracted, so it cannot be sent again.',
    tr: 'Bu mesaj geri çekildi; yeniden gönderilemez.',
  },
} as const satisfies Wordings;
