import type { Wordings } from './wording';

export const ENDPOINTS = {
  'endpoint-disabled': {
    kind: 'conflict',
    en: 'This endpoint is disabled. Activate it first.',
    tr: 'Bu uç nokta devre dışı. Önce aktive edin.',
  },
  'pause-became-disable': {
    kind: 'conflict',
    en: 'This endpoint is disabled, because its pause outlasted the retention. Activate it, then recover what it missed.',
    tr: 'Duraklatma saklama süresini aştığı için bu uç nokta devre dışı. Aktive edin, sonra kaçırdıklarını kurtarın.',
  },
  'limit-endpoints': {
    kind: 'invalid',
    en: 'An application has at most {count} endpoints.',
    tr: 'Bir uygulamanın en çok {count} uç noktası olabilir.',
  },
  'not-application-id': {
    kind: 'invalid',
    en: 'must be app_ and then 26 or 27 letters and digits',
    tr: 'app_ ile başlamalı, ardından 26 ya da 27 harf ve rakam gelmeli',
  },
  'import-repeated': {
    kind: 'invalid',
    en: 'An earlier row of this application has the same URL. Give each endpoint one row, with all of its event types.',
    tr: 'Bu uygulamanın önceki bir satırında aynı URL var. Her uç noktayı, bütün olay türleriyle tek satıra yazın.',
  },
  'import-being-deleted': {
    kind: 'conflict',
    en: 'The application with this id is still being deleted. Import it when a worker has done that.',
    tr: 'Bu kimliğe sahip uygulama hâlâ siliniyor. Silme bitince içe aktarın.',
  },
  'no-endpoint': {
    kind: 'not-found',
    en: 'This application has no endpoint "{id}".',
    tr: 'Bu uygulamada “{id}” diye bir uç nokta yok. Silinmiş olabilir.',
  },
  'limit-overlaps': {
    kind: 'invalid',
    en: 'At most {count} earlier secrets may overlap. Wait, or rotate with no grace period.',
    tr: 'En çok {count} eski anahtar birlikte geçerli olabilir. Bekleyin ya da geçiş süresi olmadan yenileyin.',
  },
  'same-secret': {
    kind: 'invalid',
    en: 'This is the current secret. Give another, or none to have one made.',
    tr: 'Bu, şu anki gizli anahtar. Başka bir anahtar girin ya da yenisinin üretilmesi için boş bırakın.',
  },
  'credentials-and-header': {
    kind: 'invalid',
    en: 'The credentials in the URL and the custom header "{name}" would fill the same header. Remove one of the two.',
    tr: 'URL’deki kimlik bilgileri ile “{name}” özel başlığı aynı başlıkta gönderilir. İkisinden birini kaldırın.',
  },
  'credentials-and-signature': {
    kind: 'invalid',
    en: 'The credentials in the URL and the extraSignature would both fill the header "Authorization". Remove one of the two.',
    tr: 'URL’deki kimlik bilgileri de ek imza (extraSignature) da “Authorization” başlığında gönderilir. İkisinden birini kaldırın.',
  },
  'header-and-signature': {
    kind: 'invalid',
    en: 'The custom header "{name}" and the extraSignature would fill the same header. Rename or remove one of the two.',
    tr: '“{name}” özel başlığı ile ek imza (extraSignature) aynı başlıkta gönderilir. Birinin adını değiştirin ya da birini kaldırın.',
  },
  'no-example': {
    kind: 'invalid',
    en: 'names no example: {type} has {count}',
    tr: 'böyle bir örnek yok: {type} türünün {count} örneği var',
  },
  'header-too-long': {
    kind: 'invalid',
    en: 'A header holds at most {most} characters.',
    tr: 'Bir başlık en çok {most} karakter olabilir.',
  },
  'not-header-name': {
    kind: 'invalid',
    en: '"{name}" is not a header name. Use letters (a–z), digits and hyphens.',
    tr: '“{name}” bir başlık adı değil. Harf (a–z), rakam ve tire kullanın.',
  },
  'header-reserved': {
    kind: 'invalid',
    en: 'The header "{name}" is reserved and cannot be set.',
    tr: '“{name}” başlığı ayrılmıştır ve ayarlanamaz.',
  },
  'bad-header-value': {
    kind: 'invalid',
    en: 'The value of "{name}" has a line break or a character outside Latin-1.',
    tr: '“{name}” değerinde satır sonu ya da Latin-1 dışında bir karakter (ğ, ı, ş gibi) var.',
  },
  'limit-headers': {
    kind: 'invalid',
    en: 'An endpoint has at most {count} custom headers.',
    tr: 'Bir uç noktanın en çok {count} özel başlığı olabilir.',
  },
  'header-twice': { kind: 'invalid', en: '"{name}" is given twice.', tr: '“{name}” iki kez verilmiş.' },
  'headers-too-long': {
    kind: 'invalid',
    en: 'Custom headers hold at most {most} characters in all.',
    tr: 'Özel başlıklar toplam en çok {most} karakter olabilir.',
  },
  'url-too-long': {
    kind: 'invalid',
    en: 'A URL has at most {most} characters.',
    tr: 'Bir URL en çok {most} karakter olabilir.',
  },
  'url-without-scheme': {
    kind: 'invalid',
    en: 'The URL needs https:// at its start.',
    tr: 'URL https:// ile başlamalı.',
  },
  'url-credentials-unescaped': {
    kind: 'invalid',
    en: 'The user name or password in this URL seems to hold one of # / ? @ \\. Percent-encode them, as %23 %2F %3F %40 %5C. If the URL has no credentials, write its @ as %40.',
    tr: 'Kullanıcı adı ve paroladaki #, /, ?, @ ve \\ karakterlerini yüzde kodlamasıyla yazın: %23, %2F, %3F, %40, %5C. Yoldaki bir @ için de %40 yazın.',
  },
  'not-url': {
    kind: 'invalid',
    en: 'This is not a valid URL. Check its host name and port.',
    tr: 'Bu geçerli bir URL değil. Alan adını ve portu kontrol edin.',
  },
  'url-needs-https': {
    kind: 'invalid',
    en: 'The URL needs https://. Only a sandbox application accepts http://.',
    tr: 'URL https:// ile başlamalı. http:// adreslerini yalnızca sandbox uygulamaları kabul eder.',
  },
  'url-port-zero': {
    kind: 'invalid',
    en: 'Nothing can listen on port 0.',
    tr: '0 numaralı portu hiçbir şey dinleyemez.',
  },
  'url-masked': {
    kind: 'invalid',
    en: 'The credentials in this URL are masked. Put the real ones in place of {mask}.',
    tr: 'Bu URL’deki kimlik bilgileri gizlenmiş. {mask} yerine gerçeklerini yazın.',
  },
  'url-not-public': {
    kind: 'invalid',
    en: '{address} is not a public address. An operator can allow its network with TESLIM_ALLOW_NETWORKS.',
    tr: '{address} herkese açık bir adres değil. Bir operatör bu ağa TESLIM_ALLOW_NETWORKS ile izin verebilir.',
    branded: { en: '{address} is not a public address.', tr: '{address} herkese açık bir adres değil.' },
  },
  'unknown-placeholder': {
    kind: 'invalid',
    en: '{name} is unknown here. Use {known}.',
    tr: '{name} burada bilinmiyor. Şunları kullanın: {known}.',
  },
  'placeholder-needed': { kind: 'invalid', en: 'It must hold {name}, once.', tr: 'Tam bir kez {name} içermeli.' },
  'secret-empty': { kind: 'invalid', en: 'The secret is empty.', tr: 'Gizli anahtar boş.' },
  'not-signing-secret': {
    kind: 'invalid',
    en: 'A secret is "{prefix}" followed by the base64 of {least} to {most} random bytes.',
    tr: 'Gizli anahtar, “{prefix}” ve ardından {least} ile {most} arası rastgele baytın base64’üdür.',
  },
  'not-type-pattern': {
    kind: 'invalid',
    en: 'must be an event type, in letters (a–z), digits, "_", "." and "-", where "*" may stand for one or more characters',
    tr: 'harf (a–z), rakam, “_”, “.” ve “-” ile yazılmış bir olay türü olmalı; “*” bir ya da daha çok karakterin yerini tutar',
  },
} as const satisfies Wordings;
