import type { AlertFacts } from '@/policy/alerts/facts';
import type { DisabledReason } from '@/policy/health';
import type { Cause } from '@/policy/outcome';

const en = {
  locale: 'en-GB',
  titles: {
    dead: '🔴 Webhook delivery failed',
    failing: '🟠 Endpoint is failing',
    degraded: '🟠 Circuit breaker opened',
    restored: '🟢 Endpoint is working again',
    disabled: '⛔ Endpoint disabled',
    expiring: '⏳ Missed messages will soon be deleted',
    throttled: '🟡 Deliveries dropped by the cap',
  } satisfies Record<AlertFacts['trigger'], string>,
  causes: {
    dns: 'Name not found',
    refused: 'Connection refused',
    reset: 'Connection closed without an answer',
    tls: 'TLS error',
    timeout: 'Timed out',
    blocked: 'Address is not public',
    protocol: 'The answer was not HTTP',
  } satisfies Record<Cause, string>,
  reasons: {
    'open-too-long': 'It has been down for too long',
    'consecutive-dead': 'Too many deliveries in a row failed',
    gone: 'It answered that it is gone',
    asked: 'Its answer asked for that',
    'paused-too-long': 'It has been paused for too long',
    manual: 'Someone disabled it',
  } satisfies Record<DisabledReason, string>,
  reason: 'Reason',
  application: 'Application',
  event: 'Event',
  message: 'Message',
  url: 'URL',
  lastError: 'Last error',
  attempts: 'Attempts',
  since: 'Trouble began',
  disablesAt: 'Will be disabled',
  missed: 'Missed messages',
  capClass: 'Class',
  limit: 'Limit per minute',
  capCount: 'Places taken',
  deletesAt: 'The first is deleted',
  activate: 'Nothing is sent to it until it is activated.',
  recover: 'Recover them before then. A disabled endpoint has to be activated first.',
  digest: (count: string): string => `🔴 Webhook alerts: ${count}`,
  more: (count: string): string => `… and ${count} more`,
  testTitle: '🔔 Test alert',
  testBody: 'Teslim’s alerts will arrive here.',
};

export type Words = typeof en;

const tr: Words = {
  locale: 'tr-TR',
  titles: {
    dead: '🔴 Webhook Delivery Hatası',
    failing: '🟠 Endpoint Hata Veriyor',
    degraded: '🟠 Devre Kesici Açıldı',
    restored: '🟢 Endpoint Yeniden Çalışıyor',
    disabled: '⛔ Endpoint Devre Dışı Bırakıldı',
    expiring: '⏳ Kaçırılan Mesajlar Yakında Silinecek',
    throttled: '🟡 Hacim Sınırı Aşıldı',
  },
  causes: {
    dns: 'Alan adı bulunamadı',
    refused: 'Bağlantı reddedildi',
    reset: 'Bağlantı yanıt verilmeden kapandı',
    tls: 'TLS hatası',
    timeout: 'Zaman aşımı',
    blocked: 'Adres herkese açık değil',
    protocol: 'Yanıt HTTP değil',
  },
  reasons: {
    'open-too-long': 'Çok uzun süredir çalışmıyor',
    'consecutive-dead': 'Art arda çok fazla teslimat başarısız oldu',
    gone: 'Artık var olmadığını bildirdi',
    asked: 'Yanıtında bunu kendisi istedi',
    'paused-too-long': 'Çok uzun süredir duraklatılmış',
    manual: 'Elle devre dışı bırakıldı',
  },
  reason: 'Neden',
  application: 'Müşteri',
  event: 'Olay',
  message: 'Mesaj',
  url: 'URL',
  lastError: 'Son Hata',
  attempts: 'Deneme',
  since: 'Sorunun Başlangıcı',
  disablesAt: 'Devre Dışı Kalacağı Zaman',
  missed: 'Kaçırılan Mesaj',
  capClass: 'Sınıf',
  limit: 'Dakikalık Sınır',
  capCount: 'Dolu Yer',
  deletesAt: 'İlkinin Silineceği Zaman',
  activate: 'Aktive edilene kadar hiçbir şey gönderilmez.',
  recover: 'O zamana kadar kurtarın. Devre dışı bir endpoint önce aktive edilmelidir.',
  digest: (count) => `🔴 Webhook Uyarı Özeti: ${count}`,
  more: (count) => `… ve ${count} uyarı daha`,
  testTitle: '🔔 Test Uyarısı',
  testBody: 'Teslim uyarıları buraya gelecek.',
};

export function wordsIn(language: string): Words {
  return language === 'tr' ? tr : en;
}
