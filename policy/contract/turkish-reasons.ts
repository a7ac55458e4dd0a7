/** The policy schema's reasons for refusing a field, as its English is matched and replaced. */
const REASONS: [RegExp, string][] = [
  [/^is needed$/, 'gerekli'],
  [/^is not a known field$/, 'bilinen bir alan değil'],
  [/^must be a number and a unit .*/, 'bir sayı ve bir birim (ms, s, m, h ya da d) olmalı; örneğin "90s" ya da "1.5h"'],
  [/^must be from (\S+) to (\S+)$/, '$1 ile $2 arasında olmalı'],
  [/^must be at least (\S+)$/, 'en az $1 olmalı'],
  [/^must be at most (\S+)$/, 'en çok $1 olmalı'],
  [/^must be more than (\S+)$/, '$1 değerinden büyük olmalı'],
  [/^must list at least (\S+)$/, 'en az $1 öğe içermeli'],
  [/^must list at most (\S+)$/, 'en çok $1 öğe içermeli'],
  [/^must be a number$/, 'bir sayı olmalı; ondalıklar noktayla yazılır'],
  [/^must be a number, without the quotes$/, 'tırnaksız bir sayı olmalı'],
  [/^must be a whole number$/, 'bir tam sayı olmalı'],
  [/^must be text in quotes$/, 'tırnak içinde bir metin olmalı'],
  [/^must be true or false$/, 'true ya da false olmalı'],
  [/^must be a list$/, 'bir liste olmalı'],
  [/^must be an object$/, 'bir nesne olmalı'],
  [/^must be (".*")$/, '$1 olmalı'],
  [/^must be a status code .*/, '"200" gibi bir durum kodu ya da "4xx" gibi bir sınıf olmalı'],
  [/^must be an event type.*/, 'bir olay türü olmalı; * herhangi bir karakter dizisinin yerini tutar'],
  [/^must be up to 64 letters.*/, 'en çok 64 harf (a–z), rakam, nokta ve tireden oluşmalı'],
  [/^must not be shorter than (".*")$/, '$1 süresinden kısa olamaz'],
  [/^must each have a name of their own$/, 'her sınıfın adı farklı olmalı'],
  [/^cannot stand beside "waits".*/, '"waits" ile birlikte kullanılamaz'],
  [/^is needed, unless "waits".*/, '"waits" verilmediyse gerekli'],
  [/^is needed: the wait after.*/, 'gerekli: ilk denemeden sonraki bekleme'],
  [/^is needed, because the waits would grow past (\S+)$/, 'gerekli; yoksa beklemeler $1 sınırını aşar'],
  [/^is needed, or else "window".*/, 'bu ya da "window" gerekli; yoksa devre kesici hiç açılmaz'],
  [/^is needed: "window".*/, 'gerekli: "window", "minAttempts" ve "failureRate" birlikte verilir'],
  [/^is listed under "success" too$/, '"success" altında da yer alıyor'],
  [/^needs a "breaker".*/, 'bir devre kesici ("breaker") gerektirir'],
  [/^needs ("\w+")$/, '$1 gerektirir'],
];

/** A reason that is not listed stays in English. */
export function reasonInTurkish(reason: string): string {
  const found = REASONS.find(([english]) => english.test(reason));
  if (!found) return reason;
  return reason
    .replaceAll('" or "', '" ya da "')
    .replace(/(?<=\d),(?=\d{3})/g, '.')
    .replace(...found);
}
