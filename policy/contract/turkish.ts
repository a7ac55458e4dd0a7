import type { Sentences } from './english';

// No suffix is ever attached to a value, since its vowels would depend on how the value is read aloud.
export const TURKISH: Sentences = {
  title: (name) => `Teslimat sözleşmesi: ${name}`,
  facts: {
    attempts: 'Deneme sayısı',
    window: 'Yeniden deneme süresi',
    timeout: 'Zaman aşımı',
    success: 'Başarılı yanıt',
  },

  answers: {
    title: 'Teslimat ne zaman başarılı sayılır',
    success: (statuses, timeout) =>
      `Uç noktanız ${timeout} içinde ${statuses} yanıtı verirse teslimat başarılı olur. Ad çözümleme ve bağlantı da bu süreye dahildir; önce yanıt verin, işi sonra yapın.`,
    permanent: (statuses) => `${statuses} yanıtı teslimatı hemen bitirir; yeniden denenmez.`,
    others:
      'Diğer bütün durum kodları, zaman aşımları ve ağ hataları başarısız deneme sayılır. Yönlendirmeler izlenmez.',
    abort:
      '`webhook-delivery: abort-message` başlığını taşıyan başarısız bir yanıt teslimatı hemen bitirir; yeniden denenmez.',
  },

  retries: {
    title: 'Yeniden denemeler',
    once: 'Her teslimat bir kez denenir. Bu deneme sonuç vermezse teslimat başarısız olur.',
    schedule: (attempts, window) =>
      `Bir teslimat ${window} içinde en çok ${attempts.toLocaleString('tr')} kez denenir. Son deneme de sonuç vermezse teslimat başarısız olur.`,
    steady: (wait) => `Başarısız denemenin bitiminden sonra her seferinde ${wait} beklenir.`,
    growing: (first, factor, max) =>
      `İlk bekleme ${first} sürer; sonraki her bekleme bir öncekinin ${factor} katıdır${max ? ` ve en çok ${max} olur` : ''}. Bekleme, başarısız denemenin bitiminde başlar.`,
    listed: 'Bekleme, başarısız denemenin bitiminde başlar.',
    columns: ['Deneme', 'Öncesindeki bekleme', 'İlk denemeden beri'],
    jitter: (share) => `Her bekleme rastgele olarak en çok ${share} oranında uzar ya da kısalır.`,
    ceiling: (age) => `Teslimatın yaşı ${age} sınırını aşacaksa yeni bir deneme planlanmaz.`,
    retryAfter: (longest, usual) =>
      `429 ya da 503 yanıtındaki \`Retry-After\` başlığı beklemeyi en çok ${longest} olacak şekilde uzatabilir. 429 yanıtı ayrıca uç noktaya giden bütün teslimatları o süre boyunca (başlık yoksa ${usual}) bekletir ve devre kesicinin hata oranına katılmaz.`,
    noRetryAfter: '`Retry-After` başlığı dikkate alınmaz.',
  },

  breaker: {
    title: 'Devre kesici',
    none: 'Devre kesici yoktur: başka teslimatların hataları bir teslimatı bekletmez.',
    opens: 'Devre kesici şu durumda açılır ve uç noktanıza giden istekler durur:',
    onDead: (count) => `Art arda ${count.toLocaleString('tr')} teslimat başarısız olduğunda.`,
    onRate: (window, attempts, share) =>
      `Son ${window} içinde en az ${attempts.toLocaleString('tr')} deneme yapılıp hata oranı ${share} düzeyine ulaştığında.`,
    hold: 'Devre kesici açıkken teslimatlar bekler. Beklemek deneme hakkı harcamaz.',
    skip: 'Devre kesici açıkken yeni teslimatlar atlanır ve ancak siz kurtarırsanız gönderilir. Yeniden denenmekte olanlar bekler; beklemek deneme hakkı harcamaz.',
    expires: (age) => `Yaşı ${age} olduğunda hâlâ bekleyen teslimat başarısız olur.`,
    probe: (cooldown, max) =>
      `${cooldown} sonra tek bir teslimat yoklama olarak denenir. Her başarısız yoklama bu süreyi ikiye katlar; süre en çok ${max} olur.`,
    steadyProbe: (cooldown) =>
      `${cooldown} sonra tek bir teslimat yoklama olarak denenir; her başarısız yoklamadan sonra yine bu kadar beklenir.`,
    closes: 'Herhangi bir başarı devre kesiciyi kapatır ve bekleyenler gönderilir.',
  },

  disabling: {
    title: 'Devre dışı kalma ve geri dönüş',
    never: 'Bu politika hiçbir uç noktayı devre dışı bırakmaz.',
    when: 'Uç noktanız şu durumda devre dışı bırakılır:',
    onTime: (time) => `Devre kesici aralıksız ${time} açık kaldığında.`,
    onProbe: (time) => `Devre kesici aralıksız ${time} açık kaldıktan sonra bir yoklama başarısız olduğunda.`,
    onGone: '`410` yanıtı verdiğinde.',
    onAsked: 'Durum kodu ne olursa olsun, yanıtında `webhook-delivery: disable` başlığı bulunduğunda.',
    effect: 'Bundan sonra bekleyen ve yeni teslimatları atlanır. Mesajları akıştan okumayı sürdürebilirsiniz.',
    activate: 'Geri dönmek için portalda Aktive Et düğmesine basın.',
    activateOrTest: 'Geri dönmek için portalda Aktive Et düğmesine basın ya da Test Et ile başarılı bir test gönderin.',
    recover: 'Kaçırılanlar, siz kurtarana kadar yeniden gönderilmez.',
  },

  cap: {
    title: 'Hacim sınırı',
    none: 'Hacim sınırı yoktur.',
    classes:
      'Uygulamanızın bütün uç noktalarına giden yeni teslimatlar dakika dakika sayılır. Bir mesaj, türüyle eşleşen ilk sınıfa girer.',
    columns: ['Sınıf', 'Olay türleri', 'Dakikada teslimat'],
    over: (delay) =>
      `Sınırı aşan teslimat, yer olan ilk dakikaya kayar. Bu gecikme ${delay} süresini aşacaksa teslimat düşürülür. Yeniden denemeler, yeniden gönderimler ve kurtarmalar sayılmaz.`,
  },

  lifecycle: {
    title: 'Yaşam döngüsü olayları',
    exempt: (types) => `${types} ile eşleşen olaylar hacim sınırına takılmaz ve devre kesici tarafından atlanmaz.`,
  },

  notices: {
    title: 'Bildirimler',
    toAll: 'Uygulamanızın her uç noktası, filtresi ne olursa olsun, teslimatla ilgili şu webhook’ları alır.',
    toSubscribers:
      'Filtresinde bu türler ya da `delivery.*` bulunan uç noktalar, teslimatla ilgili şu webhook’ları alır.',
    columns: ['Olay türü', 'Ne zaman gönderilir'],
    degraded: 'Devre kesici açıldığında.',
    restored: 'Devre kesici kapandığında ya da devre dışı bir uç nokta yeniden etkinleştiğinde.',
    disabled: 'Bu politika bir uç noktayı devre dışı bıraktığında.',
    throttled: 'Hacim sınırı bir teslimatı düşürdüğünde. Her sınıf için dakikada en çok bir kez.',
  },

  receiving: {
    title: 'Güvenle almak',
    envelope:
      'Yeni bir uç noktaya giden JSON gövdede `id`, `type`, `timestamp` ve `data` altında mesajın içeriği bulunur.',
    payload: 'Yeni bir uç noktaya gövde olarak yalnızca mesajın içeriği gider.',
    svix: 'Yeni bir uç noktaya gövde olarak yalnızca mesajın içeriği gider; standart başlıklara `svix-*` başlıkları eklenir.',
    verify: '`webhook-signature` başlığını, Standard Webhooks’ta anlatıldığı gibi ham gövde üzerinden doğrulayın.',
    duplicates:
      'Bir mesaj birden çok kez ve sırasız gelebilir. `webhook-id` değeri hiç değişmez; işlediğiniz kimlikleri saklayın ve yinelenenleri bunlarla ayıklayın.',
  },

  warnings: {
    ceilingCutsRetries: (ceiling, reached, attempts) =>
      `${ceiling} olan yaş sınırı yeniden denemelerden kısa: ${attempts} denemenin yalnızca ${reached} tanesi yapılabilir.`,
    successIsFailure: (statuses) =>
      `${statuses} başarı sayılıyor; hata veren bir alıcı mesajlarını fark edilmeden kaybeder.`,
    refuses200: '`200` başarı sayılmıyor; oysa çoğu alıcı bu yanıtı verir.',
    permanentPasses: (statuses) =>
      `${statuses} kalıcı sayılıyor; yalnızca yeniden başlayan bir alıcı bile mesajlarını hiç yeniden denenmeden kaybeder.`,
    retryAfterUnreachable: '`429` kalıcı sayılıyor; `Retry-After` başlığı hiçbir denemeyi geciktiremez.',
    cooldownPastCeiling: (cooldown, ceiling) =>
      `${cooldown} olan soğuma süresi ${ceiling} olan yaş sınırını aşıyor: devre kesici açıldığında bekleyen her şeyin süresi ilk yoklamadan önce dolar.`,
    disabledBeforeProbe: (openFor, cooldown) =>
      `Uç nokta ${openFor} sonra devre dışı kalıyor; oysa ilk yoklama ${cooldown} sonra yapılacaktı.`,
    disabledBeforeBreaker: (count) =>
      `Art arda ${count} başarısız teslimat uç noktayı devre dışı bırakıyor; başarısız teslimat dizisi devre kesiciyi hiç açamaz.`,
    skipsLongerThanRetries: (window, cooldown) =>
      `Yeniden denemeler ${window} sürüyor, açık devre kesici ise yeni teslimatları en az ${cooldown} boyunca atlıyor. Kısa bir kesinti, devre kesici yüzünden daha çok kayba yol açabilir.`,
    classUnreachable: (name) =>
      `${name} sınıfı hiç uygulanmaz: bütün türlerini önceki sınıflar ya da yaşam döngüsü olayları alıyor.`,
    delayUnderMinute: 'En uzun gecikme bir dakikadan kısa; sınırı aşan bir yığın geciktirilmek yerine düşürülür.',
    delayPastCeiling: (delay, ceiling) =>
      `Hacim sınırı bir teslimatı ${delay} geciktirebilir; ${ceiling} olan yaş sınırından önce yeniden denemeye vakit kalmaz.`,
  },
};
