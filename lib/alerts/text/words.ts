import type { Trigger } from '@/policy/alerts/facts';
import type { Cause } from '@/policy/outcome';

const en = {
  locale: 'en-GB',
  titles: {
    dead: '🔴 Webhook delivery failed',
    failing: '🟠 Endpoint is failing',
    degraded: '🟠 Circuit breaker opened',
    restored: '🟢 Endpoint is working again',
    disabled: '⛔ Endpoint disabled',
    throttled: '🟡 Deliveries dropped by the cap',
  } satisfies Record<Trigger, string>,
  causes: {
    dns: 'Name not found',
    refused: 'Connection refused',
    reset: 'Connection closed without an answer',
    tls: 'TLS error',
    timeout: 'Timed out',
    blocked: 'Address is not public',
    protocol: 'The answer was not HTTP',
  } satisfies Record<Cause, string>,
  application: 'Application',
  event: 'Event',
  message: 'Message',
  url: 'URL',
  lastError: 'Last error',
  attempts: 'Attempts',
  since: 'Since',
  disablesAt: 'Will be disabled',
  missed: 'Missed messages',
  capClass: 'Class',
  limit: 'Limit per minute',
  capCount: 'Places taken',
  activate: 'Nothing is sent to it until it is activated.',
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
  application: 'Müşteri',
  event: 'Olay',
  message: 'Mesaj',
  url: 'URL',
  lastError: 'Son Hata',
  attempts: 'Deneme',
  since: 'Başlangıç',
  disablesAt: 'Devre Dışı Kalacağı Zaman',
  missed: 'Kaçırılan Mesaj',
  capClass: 'Sınıf',
  limit: 'Dakikalık Sınır',
  capCount: 'Dolu Yer',
  activate: 'Aktive edilene kadar hiçbir şey gönderilmez.',
  digest: (count) => `🔴 Webhook Uyarı Özeti: ${count}`,
  more: (count) => `… ve ${count} uyarı daha`,
  testTitle: '🔔 Test Uyarısı',
  testBody: 'Teslim uyarıları buraya gelecek.',
};

export function wordsIn(language: string): Words {
  return language === 'tr' ? tr : en;
}
