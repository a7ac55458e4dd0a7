import type { Wordings } from './wording';

export const CREDENTIALS = {
  'tls-empty': {
    kind: 'invalid',
    en: 'Give a certificate with its privateKey, a ca, or both.',
    portal: 'Give a certificate with its private key, an authority, or both.',
    tr: 'Özel anahtarıyla birlikte bir sertifika, bir sertifika otoritesi ya da ikisini birden verin.',
  },
  'tls-needs-https': {
    kind: 'invalid',
    en: 'Certificates are used only over https, and the endpoint’s URL starts with http://. Change the URL first.',
    tr: 'Sertifikalar yalnızca https ile kullanılır, uç noktanın URL’si ise http:// ile başlıyor. Önce URL’yi değiştirin.',
  },
  'pem-cut': {
    kind: 'invalid',
    en: 'is cut short: its block {number} has no END line. Paste the whole file',
    tr: 'yarıda kesilmiş: {number}. bloğun END satırı yok. Dosyanın tamamını yapıştırın',
  },
  'no-certificate': {
    kind: 'invalid',
    en: 'holds no certificate in PEM, which starts with -----BEGIN CERTIFICATE-----. Convert a .pfx, .p7b or DER file with openssl first',
    tr: '-----BEGIN CERTIFICATE----- ile başlayan PEM biçiminde bir sertifika içermiyor. Bir .pfx, .p7b ya da DER dosyasını önce openssl ile dönüştürün',
  },
  'holds-other-pem': {
    kind: 'invalid',
    en: 'holds a block of the kind {found}, where one of the kind {wanted} belongs',
    tr: '{wanted} türünde bir blok yerine {found} türünde bir blok içeriyor',
  },
  'certificate-damaged': {
    kind: 'invalid',
    en: 'its certificate {number} is damaged, and cannot be read. Copy it again from its file',
    tr: '{number}. sertifika bozuk ve okunamıyor. Dosyasından yeniden kopyalayın',
  },
  'too-many-certificates': {
    kind: 'invalid',
    en: 'may hold at most {most} certificates',
    tr: 'en çok {most} sertifika içerebilir',
  },
  'certificate-expired': {
    kind: 'invalid',
    en: 'the certificate “{subject}” expired on {date}',
    tr: '“{subject}” sertifikasının süresi {date} tarihinde dolmuş',
  },
  'certificate-early': {
    kind: 'invalid',
    en: 'the certificate “{subject}” is not valid until {date}',
    tr: '“{subject}” sertifikası {date} tarihinden önce geçerli değil',
  },
  'certificate-outside-chain': {
    kind: 'invalid',
    en: 'the certificate “{subject}” issued none of the others. Remove it, or add the intermediate that links it to them',
    tr: '“{subject}” sertifikası diğerlerinden hiçbirini imzalamamış. Onu çıkarın ya da aradaki ara sertifikayı ekleyin',
  },
  'certificate-unusable': {
    kind: 'invalid',
    en: 'cannot be used for TLS: {cause}',
    tr: 'TLS için kullanılamıyor: {cause}',
  },
  'no-private-key': {
    kind: 'invalid',
    en: 'holds no private key in PEM, which starts with a line such as -----BEGIN PRIVATE KEY-----',
    tr: '-----BEGIN PRIVATE KEY----- gibi bir satırla başlayan PEM biçiminde bir özel anahtar içermiyor',
  },
  'private-key-encrypted': {
    kind: 'invalid',
    en: 'is encrypted with a passphrase. Take that off with “openssl pkey -in key.pem”; {brand} encrypts the key itself',
    tr: 'bir parolayla şifrelenmiş. Parolayı “openssl pkey -in key.pem” ile kaldırın; {brand} anahtarı kendisi şifreler',
  },
  'private-key-damaged': {
    kind: 'invalid',
    en: 'is damaged, and cannot be read. Copy it again from its file',
    tr: 'bozuk ve okunamıyor. Dosyasından yeniden kopyalayın',
  },
  'private-key-too-large': {
    kind: 'invalid',
    en: 'is too large. Use an elliptic-curve key, or an RSA key of at most 4,096 bits',
    tr: 'çok büyük. Bir eliptik eğri anahtarı ya da en çok 4.096 bitlik bir RSA anahtarı kullanın',
  },
  'private-key-mismatch': {
    kind: 'invalid',
    en: 'is not the key of the certificate “{subject}”',
    tr: 'bu anahtar “{subject}” sertifikasına ait değil',
  },
  'token-url-credentials': {
    kind: 'invalid',
    en: 'must hold no user name or password. The client’s id and secret have fields of their own',
    tr: 'kullanıcı adı ya da parola içermemeli. İstemci kimliği ile gizli anahtarının kendi alanları var',
  },
  'not-oauth-scopes': {
    kind: 'invalid',
    en: 'must be a list of at most 50 scopes, or one text with spaces between them',
    tr: 'en çok 50 kapsamlık bir liste ya da kapsamları boşlukla ayıran tek bir metin olmalı',
  },
  'client-secret-again': {
    kind: 'invalid',
    en: 'must be given again for a new token URL',
    tr: 'yeni bir token URL’si için yeniden girilmeli',
  },
  'oauth-and-authorization': {
    kind: 'invalid',
    en: 'The OAuth token fills the header "Authorization", and so would the URL’s credentials, a custom header or the extra signature. Remove one of the two.',
    tr: 'OAuth token’ı “Authorization” başlığında gönderilir; URL’deki kimlik bilgileri, bir özel başlık ya da ek imza da aynı başlığı kullanıyor. İkisinden birini kaldırın.',
  },
  'proxy-down': {
    kind: 'unavailable',
    en: '{brand} cannot send anything now, because its proxy does not answer ({code}). The fault is not the receiver’s.',
    tr: 'Vekil sunucusu yanıt vermediği için {brand} şu anda istek gönderemiyor ({code}). Sorun alıcıda değil.',
  },
  'proxy-refuses-teslim': {
    kind: 'unavailable',
    en: '{brand} cannot send anything now, because its proxy refuses its password or its address ({code}). The fault is not the receiver’s.',
    tr: 'Vekil sunucusu parolasını ya da adresini kabul etmediği için {brand} şu anda istek gönderemiyor ({code}). Sorun alıcıda değil.',
  },
  'proxy-will-not-tunnel': {
    kind: 'unavailable',
    en: '{brand} cannot send anything now, because its proxy does not take CONNECT requests ({code}). The fault is not the receiver’s.',
    tr: 'Vekil sunucusu CONNECT isteklerini kabul etmediği için {brand} şu anda istek gönderemiyor ({code}). Sorun alıcıda değil.',
  },
} as const satisfies Wordings;
