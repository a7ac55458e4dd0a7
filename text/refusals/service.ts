import type { Wordings } from './wording';

export const SERVICE = {
  'no-route': {
    kind: 'not-found',
    en: 'There is no route {method} {path}. GET /api/v1/openapi.json lists them all.',
    tr: '{method} {path} diye bir yol yok. Sayfayı yenileyin.',
    portal: 'The portal asked for something that this server lacks. Reload the page.',
  },
  'too-many-waiting': {
    kind: 'unavailable',
    en: 'Too many calls are already waiting for their turn. Try again shortly.',
    tr: 'Sırasını bekleyen çok fazla istek var. Birazdan yeniden deneyin.',
  },
  'database-away': {
    kind: 'unavailable',
    en: 'The database is not answering. Try again shortly.',
    tr: 'Veritabanı yanıt vermiyor. Birazdan yeniden deneyin.',
  },
  internal: {
    kind: 'unavailable',
    en: '{brand} failed. Its log has the cause.',
    tr: '{brand} bir hatayla karşılaştı. Nedeni günlüğünde.',
  },
  'no-answer': {
    kind: 'unavailable',
    en: '{brand} is not answering. Check your connection, and try again.',
    tr: '{brand} yanıt vermiyor. Bağlantınızı kontrol edip yeniden deneyin.',
  },
  'foreign-answer': {
    kind: 'unavailable',
    en: 'Something in front of {brand} answered {status}. Try again shortly.',
    tr: '{brand} yerine başka bir sunucu {status} yanıtını verdi. Birazdan yeniden deneyin.',
  },
  'portal-fault': {
    kind: 'unavailable',
    en: 'The portal failed. Reload the page.',
    tr: 'Portalda bir hata oluştu. Sayfayı yenileyin.',
  },
  'key-reused': {
    kind: 'conflict',
    en: 'This Idempotency-Key was used for another request. Give each request a key of its own.',
    tr: 'Bu işlem önceki denemenizde yapılmış. Yeniden göndermeden önce sayfayı yenileyip bakın; gizli değerini görmediğiniz bir anahtar oluştuysa onu iptal edin.',
    portal:
      'Your earlier try went through. Reload the page and look before you send this again. If it made a key whose secret you never saw, revoke that key.',
  },
  'answer-erased': {
    kind: 'conflict',
    en: 'The answer to this Idempotency-Key has been erased.',
    tr: 'Bu isteğin yanıtı silinmiş.',
  },
  'key-in-use': {
    kind: 'conflict',
    en: 'A request with this Idempotency-Key is still running. Try again shortly.',
    tr: 'Önceki denemeniz hâlâ sürüyor. Birazdan yeniden deneyin.',
    portal: 'Your earlier try is still running. Try again shortly.',
  },
  'secret-outdated': {
    kind: 'unavailable',
    en: 'The database has moved to another TESLIM_SECRET. Start this process again with the new one.',
    tr: 'Veritabanı başka bir TESLIM_SECRET’a geçti. Bu süreç yenisiyle yeniden başlatılmalı.',
    branded: { en: 'The server has the wrong encryption key.', tr: 'Sunucunun şifreleme anahtarı yanlış.' },
  },
  'secret-unknown': {
    kind: 'unavailable',
    en: 'This value was encrypted with a TESLIM_SECRET that this process lacks.',
    tr: 'Bu değer, bu süreçte bulunmayan bir TESLIM_SECRET ile şifrelenmiş.',
    branded: { en: 'The server has the wrong encryption key.', tr: 'Sunucunun şifreleme anahtarı yanlış.' },
  },
  'process-stalled': {
    kind: 'unavailable',
    en: 'This process stood still while the request was out.',
    tr: 'İstek yoldayken bu süreç durakladı. Yeniden deneyin.',
  },
  'commit-stalled': {
    kind: 'unavailable',
    en: 'The database has not committed a write in {seconds} seconds.',
    tr: 'Veritabanı {seconds} saniyedir hiçbir yazmayı tamamlamadı.',
  },
  'database-read-only': {
    kind: 'unavailable',
    en: 'The database is read-only.',
    tr: 'Veritabanı salt okunur durumda.',
  },
  'disk-full': { kind: 'unavailable', en: "The database's disk is full.", tr: 'Veritabanının diski dolu.' },
  'no-connection-left': {
    kind: 'unavailable',
    en: 'The database has no connection to spare.',
    tr: 'Veritabanında boş bağlantı kalmadı.',
  },
  'lacks-privilege': {
    kind: 'unavailable',
    en: "{brand}'s role lacks a privilege in the database.",
    tr: '{brand} rolünde bir veritabanı yetkisi eksik.',
  },
  'database-error': {
    kind: 'unavailable',
    en: 'The database answers with the error {state}.',
    tr: 'Veritabanı {state} hatasını veriyor.',
  },
  'no-mail': {
    kind: 'invalid',
    en: 'This server sends no e-mail: TESLIM_SMTP_URL is not set.',
    tr: 'Bu sunucu e-posta göndermiyor: TESLIM_SMTP_URL ayarlanmamış.',
    branded: { en: 'This server sends no e-mail.', tr: 'Bu sunucu e-posta göndermiyor.' },
  },
  'local-only': {
    kind: 'forbidden',
    en: '--local answers only for localhost.',
    tr: '--local yalnızca localhost için yanıt verir.',
  },
} as const satisfies Wordings;
