import type { Wordings } from './wording';

export const SHAPING = {
  'filter-not-object': {
    kind: 'invalid',
    en: 'must be a JSON object that names fields of the payload',
    tr: 'içeriğin alanlarını adlandıran bir JSON nesnesi olmalı',
  },
  'filter-too-long': {
    kind: 'invalid',
    en: 'must be at most {most} characters long',
    tr: 'en çok {most} karakter olabilir',
  },
  'filter-too-deep': {
    kind: 'invalid',
    en: 'is nested more than {most} levels deep',
    tr: '{most} düzeyden daha derin',
  },
  'filter-too-many': {
    kind: 'invalid',
    en: 'has more than {most} fields, operators and list items. The list of an $in or a $nin counts as none',
    tr: 'alan, işleç ve liste öğelerinin sayısı {most} sınırını aşıyor. $in ve $nin listeleri sayılmaz',
  },
  'filter-unknown-operator': {
    kind: 'invalid',
    en: '{name} is no operator. These are: {known}',
    tr: '{name} bir işleç değil. İşleçler şunlar: {known}',
  },
  'filter-name-twice': {
    kind: 'invalid',
    en: 'is named twice in one object. Put both conditions under one name, or use $and',
    tr: 'aynı nesnede iki kez geçiyor. İki koşulu tek ad altında toplayın ya da $and kullanın',
  },
  'filter-empty': { kind: 'invalid', en: 'must hold at least one condition', tr: 'en az bir koşul içermeli' },
  'filter-needs-list': { kind: 'invalid', en: 'must be a list of conditions', tr: 'bir koşul listesi olmalı' },
  'filter-needs-values': {
    kind: 'invalid',
    en: 'must be a list of texts, numbers, true, false or null',
    tr: 'metin, sayı, true, false ya da null değerlerinden oluşan bir liste olmalı',
  },
  'filter-needs-bound': { kind: 'invalid', en: 'must be a number or a text', tr: 'bir sayı ya da metin olmalı' },
  'filter-needs-text': { kind: 'invalid', en: 'must be a text', tr: 'bir metin olmalı' },
  'filter-needs-flag': { kind: 'invalid', en: 'must be true or false', tr: 'true ya da false olmalı' },
  'script-error-at': { kind: 'invalid', en: 'line {line}: {error}', tr: 'satır {line}: {error}' },
  'script-error': {
    kind: 'invalid',
    en: 'throws as it is loaded: {error}',
    tr: 'yüklenirken hata fırlatıyor: {error}',
  },
  'script-no-handler': {
    kind: 'invalid',
    en: 'must declare a function named handler, which takes the webhook and returns it',
    tr: 'webhook’u alıp geri döndüren, handler adlı bir işlev tanımlamalı',
  },
  'script-runs-away': {
    kind: 'invalid',
    en: 'runs out of time or memory as it is loaded, before handler is called',
    tr: 'daha handler çağrılmadan, yüklenirken süreyi ya da belleği tüketiyor',
  },
  'script-missing': {
    kind: 'invalid',
    en: 'is needed to turn the script on',
    portal: 'write a script before you turn it on',
    tr: 'betiği açmadan önce yazın',
  },
  'scripts-busy': {
    kind: 'unavailable',
    en: 'Scripts are using all of this application’s share of time, so this one could not be checked. Turn off any that runs away, and try again.',
    tr: 'Betikler bu uygulamanın süre payını tükettiği için bu betik denetlenemedi. Bitmeyen betikleri kapatıp yeniden deneyin.',
  },
  'limit-variables': {
    kind: 'invalid',
    en: 'A script has at most {count} variables.',
    tr: 'Bir betiğin en çok {count} değişkeni olabilir.',
  },
  'variable-twice': { kind: 'invalid', en: '{name} is given twice', tr: '{name} iki kez verilmiş' },
  'json-breaks-at': {
    kind: 'invalid',
    en: 'is not JSON: see line {line}, column {column}',
    portal: 'this is not JSON: see line {line}, column {column}',
    tr: 'bu geçerli bir JSON değil: satır {line}, sütun {column}',
  },
  'variable-masked': {
    kind: 'invalid',
    en: '{mask} keeps a value that is set, and this variable has none. Give its value',
    tr: '{mask} kayıtlı değeri korur, ancak bu değişkenin değeri yok. Değerini yazın',
  },
  'preview-of-what': {
    kind: 'invalid',
    en: 'Give either msgId, or eventType and payload.',
    tr: 'Ya msgId ya da eventType ile payload verin.',
  },
  'script-sent-nothing': {
    kind: 'conflict',
    en: 'This attempt ended in the endpoint’s script, so there is no request to repeat.',
    tr: 'Bu deneme uç noktanın betiğinde bitti; yinelenecek bir istek yok.',
  },
} as const satisfies Wordings;
