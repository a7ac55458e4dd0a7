import type { Wordings } from './wording';

export const DELIVERIES = {
  'no-attempt': {
    kind: 'not-found',
    en: 'This message has no attempt "{id}".',
    tr: 'Bu mesajın “{id}” diye bir denemesi yok.',
  },
  'no-delivery': {
    kind: 'not-found',
    en: 'This application has no delivery "{id}".',
    tr: 'Bu uygulamada “{id}” diye bir teslimat yok. Saklama süresi dolmuş olabilir.',
  },
  'history-moving': {
    kind: 'conflict',
    en: '{brand} is being upgraded, and this needs the older deliveries, which are still being moved. Try again when that has finished.',
    tr: '{brand} yükseltiliyor. Bu işlem için gereken eski teslimatlar henüz taşınıyor; taşıma bitince yeniden deneyin.',
  },
  'nothing-to-give-up': {
    kind: 'conflict',
    en: 'This delivery has finished, so there is nothing to give up.',
    tr: 'Bu teslimat bitti; vazgeçilecek bir şey kalmadı.',
  },
  'no-message': {
    kind: 'not-found',
    en: 'This application has no message "{id}".',
    tr: 'Bu uygulamada “{id}” diye bir mesaj yok.',
  },
  'shared-event-id': {
    kind: 'conflict',
    en: 'Several messages have the eventId "{eventId}". Give the id of one: {choices}.',
    tr: '“{eventId}” eventId’si birden çok mesajda var. Birinin kimliğini verin: {choices}.',
  },
  'ends-before-start': {
    kind: 'invalid',
    en: 'must not be earlier than {start}',
    tr: 'dönemin bitişi, başlangıcından önce olamaz',
    portal: 'the period must not end before it starts',
  },
  'not-a-message': {
    kind: 'conflict',
    en: 'This is a {kind}. Only a message can be sent again.',
    tr: 'Bu bir mesaj değil. Yalnızca mesajlar yeniden gönderilebilir.',
  },
  'message-erased': {
    kind: 'conflict',
    en: "This message's content was erased, so it cannot be sent again.",
    tr: 'Bu mesajın içeriği silindi; yeniden gönderilemez.',
  },
  'still-pending': {
    kind: 'conflict',
    en: 'This delivery is still pending. Retry now brings its next attempt forward.',
    tr: 'Bu teslimat hâlâ bekliyor. “Şimdi dene” sonraki denemesini öne çeker.',
  },
  'already-finished': {
    kind: 'conflict',
    en: 'This delivery has finished. Redeliver sends it again.',
    tr: 'Bu teslimat bitti. “Yeniden Dene” onu yeniden gönderir.',
  },
  'waits-for-cap': {
    kind: 'conflict',
    en: "This delivery is waiting for its place under the application's cap.",
    tr: 'Bu teslimat, uygulamanın hacim sınırında sırasını bekliyor.',
  },
  'notice-type': {
    kind: 'invalid',
    en: '"{type}" is a notice, which only {brand} publishes',
    tr: '“{type}” bir bildirimdir; onu yalnızca {brand} yayımlar',
  },
  'other-event-type': {
    kind: 'conflict',
    en: 'Message {id} has already been published with another event type.',
    tr: '{id} mesajı daha önce başka bir olay türüyle yayımlanmış.',
  },
  'other-event-id': {
    kind: 'conflict',
    en: 'Message {id} has already been published with another eventId.',
    tr: '{id} mesajı daha önce başka bir eventId ile yayımlanmış.',
  },
  'other-payload': {
    kind: 'conflict',
    en: 'Message {id} has already been published with another payload.',
    tr: '{id} mesajı daha önce başka bir payload ile yayımlanmış.',
  },
  'other-ordering-key': {
    kind: 'conflict',
    en: 'Message {id} has already been published with another ordering key.',
    tr: '{id} mesajı daha önce başka bir sıralama anahtarıyla yayımlanmış.',
  },
  'uid-not-app-id': { kind: 'invalid', en: 'must be the same as appId', tr: 'appId ile aynı olmalı' },
  'other-channels': {
    kind: 'conflict',
    en: 'Message {id} has already been published with other channels.',
    tr: '{id} mesajı daha önce başka kanallarla yayımlanmış.',
  },
  'iterator-expired': {
    kind: 'iterator-expired',
    en: 'The retention has deleted messages past this iterator: {missed}. Go on from the iterator in this answer.',
    tr: 'Saklama süresi bu iterator’dan sonraki {missed} mesajı sildi. Yanıttaki iterator ile devam edin.',
  },
  'iterator-ahead': {
    kind: 'iterator-expired',
    en: 'The database has gone back to before this iterator, so some messages may come again. Go on from the iterator in this answer.',
    tr: 'Veritabanı bu iterator’dan önceki bir duruma döndü; bazı mesajlar yeniden gelebilir. Yanıttaki iterator ile devam edin.',
  },
  'no-unstored-message': {
    kind: 'not-found',
    en: 'There is no unstored message "{id}".',
    tr: 'Kaydedilemeyen “{id}” mesajı artık yok.',
  },
  'no-recovery': { kind: 'not-found', en: 'There is no recovery "{id}".', tr: '“{id}” diye bir kurtarma yok.' },
  'recovery-running': {
    kind: 'conflict',
    en: 'Recovery {id} is running at this endpoint. Wait for it, or cancel it.',
    tr: 'Bu endpoint’te bir kurtarma sürüyor. Bitmesini bekleyin ya da onu durdurun.',
    portal: 'A recovery is running at this endpoint. Wait for it, or stop it.',
  },
  'not-result': {
    kind: 'invalid',
    en: 'must be a status code, a class such as 5xx, or one of {causes}',
    tr: 'bir durum kodu, 5xx gibi bir sınıf ya da şunlardan biri olmalı: {causes}',
  },
  'not-message-id': { kind: 'invalid', en: 'must be 32 hexadecimal digits', tr: '32 onaltılık basamak olmalı' },
  'no-message-given': { kind: 'invalid', en: 'must hold a message', tr: 'bir mesaj içermeli' },
  'batch-too-long': { kind: 'invalid', en: 'may hold {most} messages', tr: 'en çok {most} mesaj içerebilir' },
  'payload-request-too-large': {
    kind: 'too-large',
    en: 'The request is too large: a payload may have 1 MiB.',
    tr: 'İstek çok büyük: bir payload en çok 1 MiB olabilir.',
  },
  'batch-too-large': {
    kind: 'too-large',
    en: 'The request is too large: a batch may have 16 MiB.',
    tr: 'İstek çok büyük: bir toplu gönderim en çok 16 MiB olabilir.',
  },
} as const satisfies Wordings;
