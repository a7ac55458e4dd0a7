import type { Wordings } from './wording';

export const EMBEDDING = {
  'section-hidden': {
    kind: 'forbidden',
    en: 'The operator has hidden the section "{section}".',
    tr: 'Bu bölüm kullanıma açık değil.',
    portal: 'This section is not available.',
  },
  'not-for-pages': {
    kind: 'forbidden',
    en: "A page of another origin may call only with an application's or a portal link's token. Keep an operator's key on your server.",
    tr: 'Başka bir sitenin sayfası yalnızca bir uygulamanın ya da portal bağlantısının belirteciyle istek yapabilir.',
  },
  'not-logo': {
    kind: 'invalid',
    en: 'must be a PNG, JPEG, WebP or SVG picture, as a URL that starts like data:image/png;base64, since it is stored and not linked',
    tr: 'PNG, JPEG, WebP ya da SVG biçiminde bir resim olmalı',
    portal: 'must be a PNG, JPEG, WebP or SVG picture',
  },
  'logo-has-script': {
    kind: 'invalid',
    en: 'holds a script, an event handler or embedded HTML. Export it as a plain SVG or a PNG',
    tr: 'betik, olay işleyicisi ya da gömülü HTML içeriyor. Düz SVG ya da PNG olarak dışa aktarın',
  },
  'logo-too-large': {
    kind: 'invalid',
    en: 'must be at most {most} KiB',
    tr: 'en fazla {most} KiB olabilir',
  },
  'not-color': {
    kind: 'invalid',
    en: 'must be a colour in hexadecimal, such as #0a7d55',
    tr: '#0a7d55 gibi onaltılık bir renk olmalı',
  },
  'not-return-url': {
    kind: 'invalid',
    en: 'must be a URL that starts with https:// or http://, with no user name or password',
    tr: 'https:// ya da http:// ile başlayan, kullanıcı adı ve parola içermeyen bir adres olmalı',
  },
  'not-one-line': {
    kind: 'invalid',
    en: 'must be one line, with no control characters',
    tr: 'tek satır olmalı ve denetim karakteri içermemeli',
  },
  'name-reserved': {
    kind: 'invalid',
    en: 'is how histories name the operator, so nobody else can have it',
    tr: 'geçmişte operatörün adı olarak kullanılıyor; başkasına verilemez',
  },
} as const satisfies Wordings;
