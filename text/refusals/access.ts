import type { Wordings } from './wording';

export const ACCESS = {
  'key-cannot-log-out': {
    kind: 'forbidden',
    en: "Only a portal link's token or a sign-in can log out. Revoke a key instead.",
    tr: 'Yalnızca bir portal bağlantısı ya da bir oturum kapatılabilir. Anahtarı iptal edin.',
  },
  'not-signed-in': {
    kind: 'unauthenticated',
    en: 'Sign in, or send a token as "Authorization: Bearer …".',
    tr: 'Oturumunuz sona erdi. Yeniden giriş yapın.',
    portal: 'Your sign-in has ended. Sign in again.',
  },
  'guest-link-ended': {
    kind: 'unauthenticated',
    en: 'Your portal link has ended. Get a new one where you got it.',
    tr: 'Portal bağlantınız sona erdi. Aldığınız yerden yenisini alın.',
  },
  'other-sign-in': {
    kind: 'unauthenticated',
    en: 'This browser has since signed in as someone else, so nothing was done.',
    tr: 'Bu tarayıcıda bu arada başka biri olarak giriş yapıldı; bu yüzden işlem yapılmadı.',
  },
  'not-for-guests': {
    kind: 'forbidden',
    en: 'A portal link cannot see the members or rename the application.',
    tr: 'Portal bağlantısıyla üyeler görülemez ve uygulamanın adı değiştirilemez.',
  },
  'link-without-scripts': {
    kind: 'forbidden',
    en: 'This portal link cannot change scripts. That takes one made with the capability ManageTransformations.',
    tr: 'Bu portal bağlantısıyla betikler değiştirilemez. Bunun için ManageTransformations yetkisiyle oluşturulmuş bir bağlantı gerekir.',
  },
  'token-ended': {
    kind: 'unauthenticated',
    en: 'This token is unknown, revoked or expired, or it ended with its maker.',
    tr: 'Bu token bilinmiyor, iptal edilmiş, süresi dolmuş ya da onu oluşturanla birlikte sona ermiş.',
  },
  'foreign-origin': {
    kind: 'forbidden',
    en: "A change made with a cookie needs the portal's own Origin header. Behind a proxy, set TESLIM_URL to the public address.",
    portal:
      "This change must be made at the portal's own address. Behind a proxy, an operator has to set TESLIM_URL to it.",
    tr: 'Bu değişiklik portalın kendi adresinden yapılmalı. Bir proxy varsa operatör TESLIM_URL’i herkese açık adrese ayarlamalı.',
    branded: {
      en: 'This change must be made at the portal’s own address.',
      tr: 'Bu değişiklik portalın kendi adresinden yapılmalı.',
    },
  },
  'operators-only': {
    kind: 'forbidden',
    en: 'Only an operator may do this.',
    tr: 'Bunu yalnızca bir operatör yapabilir.',
  },
  'operators-only-field': {
    kind: 'forbidden',
    en: 'Only an operator may set {field}.',
    tr: '{field} alanını yalnızca bir operatör değiştirebilir.',
  },
  'no-application': {
    kind: 'not-found',
    en: 'There is no application "{app}".',
    tr: '“{app}” diye bir uygulama yok ya da ona artık erişiminiz yok.',
    portal: 'This application was deleted, or you no longer have access to it.',
  },
  'scoped-key-makes-no-application': {
    kind: 'forbidden',
    en: 'There is no application "{app}", and a key with scopes or an appId cannot create one.',
    tr: '“{app}” diye bir uygulama yok; kapsamı ya da uygulaması sınırlı bir anahtar uygulama oluşturamaz.',
  },
  'no-scopes': {
    kind: 'invalid',
    en: 'must name at least one scope, or be left out for a key that may do everything',
    portal: 'Choose at least one',
    tr: 'en az birini seçin',
  },
  'metrics-of-all': {
    kind: 'invalid',
    en: 'The metrics cover all applications, so a key for one cannot have that scope.',
    tr: 'Ölçümler bütün uygulamaları kapsar; tek bir uygulamanın anahtarı bu kapsamı alamaz.',
  },
  'not-an-operator': { kind: 'conflict', en: '{email} is not an operator.', tr: '{email} operatör değil.' },
  'not-action': {
    kind: 'invalid',
    en: 'must be an action or its first words, such as endpoint.secret',
    tr: 'endpoint.secret gibi bir işlem adı ya da başlangıcı olmalı',
  },
  'not-ip': { kind: 'invalid', en: 'must be an IP address', tr: 'bir IP adresi olmalı' },
  'out-of-scope': {
    kind: 'forbidden',
    en: 'The scopes of this key ({scopes}) do not allow that.',
    tr: 'Bu anahtarın kapsamları ({scopes}) buna izin vermiyor.',
  },
  'read-only': {
    kind: 'forbidden',
    en: 'Read-only access cannot change anything or see a secret.',
    tr: 'Salt okunur erişim hiçbir şeyi değiştiremez ve gizli anahtarları göremez.',
  },
  'may-not-grant': {
    kind: 'forbidden',
    en: 'Only an operator, or a developer who signed in, may manage members and tokens.',
    tr: 'Üyeleri ve token’ları yalnızca bir operatör ya da giriş yapmış bir geliştirici yönetebilir.',
  },
  'invitation-for-another': {
    kind: 'forbidden',
    en: 'This invitation is for {email}. Sign in with that address.',
    tr: 'Bu davet {email} için. O adresle giriş yapın.',
  },
  'wrong-current-password': {
    kind: 'invalid',
    en: 'That is not your current password.',
    tr: 'Şu anki parolanız bu değil.',
  },
  'sign-in-failed': {
    kind: 'unavailable',
    en: '{brand} could not sign you in just now. Try again shortly.',
    tr: '{brand} şu anda girişinizi yapamadı. Birazdan yeniden deneyin.',
  },
  'sign-in-again': { kind: 'unauthenticated', en: 'Sign in again.', tr: 'Yeniden giriş yapın.' },
  'identity-unproved': {
    kind: 'conflict',
    en: 'Nothing shows that {email} belongs to the OIDC identity that signs in as it. Invite it on the Users page.',
    tr: '{email} adresinin, onunla giriş yapan OIDC kimliğine ait olduğunu gösteren bir şey yok. Kullanıcılar sayfasından davet edin.',
  },
  'account-exists': {
    kind: 'conflict',
    en: '{email} already has an account. Sign in to it.',
    tr: '{email} adresinin zaten bir hesabı var. O hesaba giriş yapın.',
  },
  'not-email': {
    kind: 'invalid',
    en: 'That is not an e-mail address: one looks like name@example.com, in the letters a–z.',
    tr: 'Bu bir e-posta adresi değil. Örnek: ad@example.com (yalnızca a–z harfleriyle).',
  },
  'access-ended': {
    kind: 'forbidden',
    en: 'Your access ended while this request was under way.',
    tr: 'Bu istek sürerken erişiminiz sona erdi.',
  },
  'expiring-key': {
    kind: 'forbidden',
    en: 'A key that expires cannot open an account, which would outlive it. Sign in, or use a key with no expiry.',
    tr: 'Süresi dolacak bir anahtar, kendisinden uzun yaşayacak bir hesap açamaz. Giriş yapın ya da süresiz bir anahtar kullanın.',
  },
  'already-member': { kind: 'conflict', en: '{email} is already a member.', tr: '{email} zaten üye.' },
  'already-operator': { kind: 'conflict', en: '{email} is already an operator.', tr: '{email} zaten operatör.' },
  'no-invitation': {
    kind: 'not-found',
    en: 'There is no invitation "{id}".',
    tr: '“{id}” daveti artık yok.',
    portal: 'This invitation was accepted or withdrawn.',
  },
  'keep-not-theirs': {
    kind: 'invalid',
    en: 'names "{id}", which they did not make',
    tr: 'onun oluşturmadığı “{id}” kaydını içeriyor',
  },
  'keep-outlives': {
    kind: 'invalid',
    en: 'names "{id}", which would outlive the key that keeps it',
    tr: 'kendisini devralan anahtardan uzun yaşayacak “{id}” kaydını içeriyor',
  },
  'keep-own-key': {
    kind: 'invalid',
    en: 'names the key that makes this call, or its maker',
    tr: 'bu çağrıyı yapan anahtarı ya da onu oluşturanı içeriyor',
  },
  'keep-needs-heir': {
    kind: 'invalid',
    en: 'needs a caller who does not end with this user: another operator, or their key',
    tr: 'bu kullanıcıyla birlikte sona ermeyecek biri gerekli: başka bir operatör ya da onun anahtarı',
  },
  'keep-same-setting': {
    kind: 'invalid',
    en: 'needs a caller who does not stem from the same TESLIM_API_KEY: sign in with a password or the provider',
    tr: 'aynı TESLIM_API_KEY’e dayanmayan biri gerekli: parolayla ya da sağlayıcıyla giriş yapın',
  },
  'no-portal-link': {
    kind: 'not-found',
    en: 'There is no portal link "{id}".',
    tr: '“{id}” portal bağlantısı artık yok.',
    portal: 'This portal link has already ended.',
  },
  'no-token': {
    kind: 'not-found',
    en: 'There is no token "{id}".',
    tr: '“{id}” token’ı artık yok.',
    portal: 'This token has already been revoked.',
  },
  'no-key': {
    kind: 'not-found',
    en: 'There is no key "{id}".',
    tr: '“{id}” anahtarı artık yok.',
    portal: 'This key has already been revoked.',
  },
  'limit-tokens': {
    kind: 'invalid',
    en: 'The limit is {count} tokens per application. Revoke one first.',
    tr: 'Bir uygulamanın en çok {count} token’ı olabilir. Önce birini iptal edin.',
  },
  'limit-members': {
    kind: 'invalid',
    en: 'The limit is {count} members per application. One has to be removed first.',
    tr: 'Bir uygulamanın en çok {count} üyesi olabilir. Önce biri çıkarılmalı.',
  },
  'limit-invitations': {
    kind: 'invalid',
    en: 'The limit is {count} open invitations per application. Withdraw one first.',
    tr: 'Bir uygulamanın en çok {count} açık daveti olabilir. Önce birini geri çekin.',
  },
  'limit-unverified': {
    kind: 'invalid',
    en: 'The limit is {count} accounts with an unverified address. Ask an operator for an invitation.',
    tr: 'Adresi doğrulanmamış en çok {count} hesap olabilir. Bir operatörden davet isteyin.',
  },
  'rate-sends': {
    kind: 'rate-limited',
    en: 'The limit is {count} tests, redeliveries and recoveries per application a minute. Try again in {seconds} s.',
    tr: 'Bir uygulamada dakikada en çok {count} test, yeniden deneme ve kurtarma yapılabilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'rate-changes': {
    kind: 'rate-limited',
    en: 'The limit is {count} changes per application an hour. Try again in {seconds} s.',
    tr: 'Bir uygulamada saatte en çok {count} değişiklik yapılabilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'rate-invitations': {
    kind: 'rate-limited',
    en: 'The limit is {count} invitations per developer an hour. Try again in {seconds} s.',
    tr: 'Bir geliştirici saatte en çok {count} davet gönderebilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'rate-reset-mails': {
    kind: 'rate-limited',
    en: 'The limit is {count} reset mails per account an hour. Try again in {seconds} s.',
    tr: 'Bir hesaba saatte en çok {count} sıfırlama e-postası gönderilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'rate-reset-requests': {
    kind: 'rate-limited',
    en: 'The limit is {count} reset requests per address an hour. Try again in {seconds} s.',
    tr: 'Bir adresten saatte en çok {count} sıfırlama istenebilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'rate-sign-ups': {
    kind: 'rate-limited',
    en: 'The limit is {count} sign-ups per address an hour. Try again in {seconds} s.',
    tr: 'Bir adresten saatte en çok {count} kayıt yapılabilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'rate-sign-up-mails': {
    kind: 'rate-limited',
    en: 'The limit is {count} sign-up mails per mailbox an hour. Try again in {seconds} s.',
    tr: 'Bir posta kutusuna saatte en çok {count} kayıt e-postası gönderilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'rate-all-sign-up-mails': {
    kind: 'rate-limited',
    en: 'The limit is {count} sign-up mails in all an hour. Try again in {seconds} s.',
    tr: 'Saatte toplam en çok {count} kayıt e-postası gönderilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'rate-newcomers': {
    kind: 'rate-limited',
    en: 'The limit is {count} new accounts in all a day. Try again in {seconds} s.',
    tr: 'Günde toplam en çok {count} yeni hesap açılabilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'rate-sign-ins': {
    kind: 'rate-limited',
    en: 'The limit is {count} failed sign-ins per account and address in 10 minutes. Try again in {seconds} s.',
    portal: 'Too many failed sign-ins. Try again in {seconds} s, or reset your password.',
    tr: 'Bir hesaba bir adresten 10 dakikada en çok {count} hatalı giriş denenebilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'rate-sign-ins-any-account': {
    kind: 'rate-limited',
    en: 'The limit is {count} failed sign-ins per address in 10 minutes. Try again in {seconds} s.',
    tr: 'Bir adresten 10 dakikada en çok {count} hatalı giriş denenebilir. {seconds} saniye sonra yeniden deneyin.',
  },
  'link-ended': {
    kind: 'not-found',
    en: 'This link has expired or was already used.',
    tr: 'Bu bağlantının süresi dolmuş ya da bağlantı daha önce kullanılmış.',
  },
  'no-member': {
    kind: 'not-found',
    en: 'There is no member "{id}".',
    tr: '“{id}” artık üye değil.',
    portal: 'This person is no longer a member.',
  },
  'own-membership': {
    kind: 'conflict',
    en: 'Another developer or an operator has to change your own membership.',
    tr: 'Kendi üyeliğinizi başka bir geliştirici ya da bir operatör değiştirmeli.',
  },
  'password-length': {
    kind: 'invalid',
    en: 'A password has {least} to {most} characters.',
    tr: 'Parola {least} ile {most} karakter arasında olmalı.',
  },
  'provider-only': {
    kind: 'conflict',
    en: '{email} signs in through the OIDC provider, and has no password. While that is down, use `teslim admin sign-in-link`.',
    tr: '{email} OIDC sağlayıcısıyla giriş yapar ve parolası yoktur. Sağlayıcı kapalıyken `teslim admin sign-in-link` kullanın.',
    portal: '{email} uses single sign-on, so it has no password.',
  },
  'no-reset-mail': {
    kind: 'forbidden',
    en: 'This server sends no e-mail. Ask an operator for a reset link.',
    tr: 'Bu sunucu e-posta göndermiyor. Bir operatörden sıfırlama bağlantısı isteyin.',
  },
  'no-account': { kind: 'not-found', en: '{email} has no account.', tr: '{email} adresinin hesabı yok.' },
  'no-operator': { kind: 'not-found', en: 'There is no operator yet.', tr: 'Henüz bir operatör yok.' },
  'own-sign-in-link': {
    kind: 'forbidden',
    en: '{email} signs in through the OIDC provider, and cannot make their own link.',
    tr: '{email} OIDC sağlayıcısıyla giriş yapar ve kendi bağlantısını oluşturamaz.',
  },
  'provider-unverified': {
    kind: 'invalid',
    en: 'The provider gave no verified e-mail address.',
    tr: 'Sağlayıcı doğrulanmış bir e-posta adresi vermedi.',
  },
  'by-invitation': { kind: 'forbidden', en: 'Accounts here are by invitation.', tr: 'Burada hesaplar davetle açılır.' },
  'other-identity': {
    kind: 'conflict',
    en: 'This account is connected to another identity at that provider.',
    tr: 'Bu hesap o sağlayıcıda başka bir kimliğe bağlı.',
  },
  'identity-taken': {
    kind: 'conflict',
    en: 'That identity belongs to another account.',
    tr: 'Bu kimlik başka bir hesaba ait.',
  },
  'wrong-password': {
    kind: 'unauthenticated',
    en: 'The e-mail address or the password is wrong.',
    tr: 'E-posta adresi ya da parola yanlış.',
  },
  'no-sign-up-mail': {
    kind: 'forbidden',
    en: 'This server sends no e-mail. Sign up directly.',
    tr: 'Bu sunucu e-posta göndermiyor. Doğrudan kaydolun.',
  },
  'not-linked-address': {
    kind: 'invalid',
    en: 'is not the address that got the link',
    tr: 'bağlantının gönderildiği adres değil',
  },
  'sign-up-link-needed': {
    kind: 'invalid',
    en: 'is required here: POST /auth/sign-up/request mails a link that holds it',
    tr: 'Kaydolmak için e-postayla gelen bağlantıyı kullanın.',
    portal: 'Sign up by the link that is mailed to you.',
  },
  'no-user': {
    kind: 'not-found',
    en: 'There is no user "{id}".',
    tr: '“{id}” kullanıcısı artık yok.',
    portal: 'This account has been deleted.',
  },
  'no-own-account': {
    kind: 'forbidden',
    en: 'Only a user who signed in has an account.',
    tr: 'Yalnızca giriş yapmış bir kullanıcının hesabı vardır.',
  },
  'own-account': {
    kind: 'conflict',
    en: 'Another operator has to do this to your own account.',
    tr: 'Bunu kendi hesabınıza başka bir operatör yapmalı.',
  },
  'uid-not-in-path': { kind: 'invalid', en: 'must be the uid that the path names', tr: 'yoldaki uid ile aynı olmalı' },
  'has-http-endpoint': {
    kind: 'invalid',
    en: 'A production application accepts only https URLs. First change or delete the endpoint {url}.',
    tr: 'Production uygulaması yalnızca https URL’lerini kabul eder. Önce {url} endpoint’ini değiştirin ya da silin.',
  },
  'odd-capabilities': {
    kind: 'invalid',
    en: 'is supported only as ViewBase alone (read-only), or with ManageEndpoint, ManageEndpointSecret and CreateAttempts (write access)',
    tr: 'yalnızca tek başına ViewBase (salt okunur) ya da ManageEndpoint, ManageEndpointSecret ve CreateAttempts birlikte (yazma erişimi) olarak destekleniyor',
  },
} as const satisfies Wordings;
