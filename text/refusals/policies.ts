import type { Wordings } from './wording';

export const POLICIES = {
  'no-policy': { kind: 'not-found', en: 'There is no policy "{name}".', tr: '“{name}” diye bir politika yok.' },
  'no-public-contract': {
    kind: 'not-found',
    en: 'There is no public contract "{name}".',
    tr: '“{name}” diye herkese açık bir sözleşme yok.',
  },
  'preset-not-deletable': {
    kind: 'conflict',
    en: '"{name}" is a preset, which cannot be deleted.',
    tr: '“{name}” hazır bir politikadır ve silinemez.',
  },
  'default-policy': {
    kind: 'conflict',
    en: '"{name}" is TESLIM_DEFAULT_POLICY.',
    tr: '“{name}”, TESLIM_DEFAULT_POLICY ile varsayılan politika olarak ayarlanmış.',
  },
  'policy-in-use': {
    kind: 'conflict',
    en: '"{name}" is in use (applications: {applications}, endpoints: {endpoints}). Give those another policy first.',
    tr: '“{name}” kullanımda ({applications} uygulama, {endpoints} endpoint). Önce onlara başka bir politika verin.',
  },
  'unknown-policy': {
    kind: 'invalid',
    en: 'There is no policy "{name}". The presets are {presets}.',
    tr: '“{name}” diye bir politika yok. Hazır politikalar: {presets}.',
  },
  'preset-read-only': {
    kind: 'conflict',
    en: '"{name}" is a preset. Save your copy under another name.',
    tr: '“{name}” hazır bir politikadır. Kopyanızı başka bir adla kaydedin.',
  },
  'retention-too-short': { kind: 'invalid', en: 'must be at least {least}', tr: 'en az {least} olmalı' },
  'policy-changed': {
    kind: 'conflict',
    en: '"{name}" has been changed since that version, so nothing was saved.',
    tr: '“{name}” siz açtıktan sonra değiştirildi; bu yüzden hiçbir şey kaydedilmedi.',
    portal: '“{name}” was changed after you opened it, so nothing was saved.',
  },
  'policy-deleted': {
    kind: 'conflict',
    en: '"{name}" has been deleted meanwhile, so nothing was saved.',
    tr: '“{name}” bu arada silindi; bu yüzden hiçbir şey kaydedilmedi.',
  },
  'policy-exists': {
    kind: 'conflict',
    en: 'There is a policy "{name}" already, so nothing was saved.',
    tr: '“{name}” adında bir politika zaten var; bu yüzden hiçbir şey kaydedilmedi.',
  },
  'duration-out-of-range': {
    kind: 'invalid',
    en: 'must be from {least} to {most}',
    tr: '{least} ile {most} arasında olmalı',
  },
  'number-in-quotes': { kind: 'invalid', en: 'must be a number, without the quotes', tr: 'tırnaksız bir sayı olmalı' },
  'not-status-or-class': {
    kind: 'invalid',
    en: 'must be a status code such as "200" or a class such as "4xx"',
    tr: '200 gibi bir durum kodu ya da 4xx gibi bir sınıf olmalı',
  },
  'beside-waits': {
    kind: 'invalid',
    en: 'cannot stand beside "waits", which takes its place',
    tr: 'yerini alan bekleme listesiyle (“waits”) birlikte kullanılamaz',
  },
  'attempts-needed': {
    kind: 'invalid',
    en: 'is needed, unless "waits" lists the waits',
    tr: 'bekleme listesi (“waits”) verilmediyse gerekli',
  },
  'first-wait-needed': {
    kind: 'invalid',
    en: 'is needed: the wait after the first attempt',
    tr: 'gerekli: ilk denemeden sonraki bekleme',
  },
  'max-below-first': {
    kind: 'invalid',
    en: 'must not be shorter than "first"',
    tr: 'ilk beklemeden (“first”) kısa olamaz',
  },
  'max-wait-needed': {
    kind: 'invalid',
    en: 'is needed, because the waits would grow past {most}',
    tr: 'gerekli; yoksa beklemeler {most} sınırını aşar',
  },
  'breaker-never-opens': {
    kind: 'invalid',
    en: 'is needed, or else "window": nothing would open this breaker',
    tr: 'bu ya da pencere (“window”) gerekli; yoksa devre kesici hiç açılmaz',
  },
  'window-incomplete': {
    kind: 'invalid',
    en: 'is needed: "window", "minAttempts" and "failureRate" go together',
    tr: 'gerekli: pencere, en az deneme ve hata oranı (“window”, “minAttempts”, “failureRate”) birlikte verilir',
  },
  'max-below-cooldown': {
    kind: 'invalid',
    en: 'must not be shorter than "cooldown"',
    tr: 'ilk soğumadan (“cooldown”) kısa olamaz',
  },
  'not-class-name': {
    kind: 'invalid',
    en: 'must be up to 64 letters (a–z), digits, dots and dashes',
    tr: 'en çok 64 harf (a–z), rakam, nokta ve tireden oluşmalı',
  },
  'class-names-repeat': {
    kind: 'invalid',
    en: 'must each have a name of their own',
    tr: 'her sınıfın adı farklı olmalı',
    portal: 'each class must have a name of its own',
  },
  'success-and-permanent': {
    kind: 'invalid',
    en: 'is listed under "success" too',
    tr: 'başarılı yanıtlar (“success”) arasında da yer alıyor',
  },
  'needs-breaker': {
    kind: 'invalid',
    en: 'needs a "breaker" that could be open',
    tr: 'açık kalabilecek bir devre kesici (“breaker”) gerektirir',
  },
  'needs-open-for': { kind: 'invalid', en: 'needs "openFor"', tr: 'açık kalma süresini (“openFor”) gerektirir' },
  'not-count': {
    kind: 'invalid',
    en: 'must be a whole number, 1 or more',
    tr: '1 ya da daha büyük bir tam sayı olmalı',
  },
  'not-answer-status': {
    kind: 'invalid',
    en: 'must be a status code from 200 to 599',
    tr: '200 ile 599 arasında bir durum kodu olmalı',
  },
  'not-traffic-type': {
    kind: 'invalid',
    en: 'must be an event type, such as "order.created"',
    tr: 'order.created gibi bir olay türü olmalı',
  },
  'traffic-too-long': { kind: 'invalid', en: 'must end within {most}', tr: '{most} içinde bitmeli' },
  'status-or-error': {
    kind: 'invalid',
    en: 'needs either "status" or "error"',
    tr: '“status” ya da “error” alanlarından yalnızca birini gerektirir',
  },
  'needs-status': { kind: 'invalid', en: 'needs a "status"', tr: '“status” gerektirir' },
  'no-rows': { kind: 'invalid', en: 'needs at least one row', tr: 'en az bir satır gerektirir' },
  'too-many-rows': { kind: 'invalid', en: 'may have {most} rows', tr: 'en çok {most} satır içerebilir' },
  'scenario-too-large': {
    kind: 'invalid',
    en: 'has {messages} messages, and the limit is {most}',
    tr: '{messages} mesaj içeriyor; sınır {most}',
  },
  'until-before-traffic': {
    kind: 'invalid',
    en: 'comes before the first message',
    tr: 'ilk mesajdan önceye denk geliyor',
  },
  'not-scenario': { kind: 'invalid', en: 'must hold a JSON object', tr: 'bir JSON nesnesi içermeli' },
} as const satisfies Wordings;
