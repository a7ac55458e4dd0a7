import type { Wordings } from './wording';

export const ALERTS = {
  'limit-channels': {
    kind: 'invalid',
    en: 'The limit is {count} alert channels. Delete one first.',
    tr: 'En çok {count} uyarı kanalı olabilir. Önce birini silin.',
  },
  'mail-members-only': {
    kind: 'invalid',
    en: 'A sandbox’s alerts are mailed only to its members. Invite this address first.',
    tr: 'Sandbox uyarıları yalnızca üyelere gönderilir. Önce bu adresi davet edin.',
  },
  'rate-contacts': {
    kind: 'rate-limited',
    en: 'The limit is {count} new contacts per application a day. Try again in {seconds} s.',
    tr: 'Bir uygulamaya günde en çok {count} yeni iletişim adresi eklenebilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'next-outside-application': {
    kind: 'invalid',
    en: 'must be a path inside this application, such as /app/{app}/endpoints',
    tr: 'bu uygulamanın içindeki bir yol olmalı; örneğin /app/{app}/endpoints',
  },
  'no-channel': { kind: 'not-found', en: 'There is no alert channel "{id}".', tr: '“{id}” uyarı kanalı artık yok.' },
  'foreign-channel-field': {
    kind: 'invalid',
    en: 'A channel of the kind "{kind}" has no {field}.',
    tr: '“{kind}” türündeki bir kanalda {field} alanı yoktur.',
  },
  'no-trigger': {
    kind: 'invalid',
    en: 'must name a trigger',
    tr: 'en az bir olay seçilmeli',
    portal: 'must have at least one of these',
  },
  'not-bot-token': {
    kind: 'invalid',
    en: 'must be the token that BotFather gave, such as 123456:ABC-DEF',
    tr: 'BotFather’ın verdiği token olmalı; örneğin 123456:ABC-DEF',
  },
  'not-chat': {
    kind: 'invalid',
    en: 'must be a chat’s number, such as -1001234567890, or a channel’s @name',
    tr: '-1001234567890 gibi bir sohbet numarası ya da bir kanalın @adı olmalı',
  },
  'not-one-address': {
    kind: 'invalid',
    en: 'must be one e-mail address, such as name@example.com',
    tr: 'tek bir e-posta adresi olmalı; örneğin ad@example.com',
  },
} as const satisfies Wordings;
