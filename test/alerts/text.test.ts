import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SERVICES } from '@/lib/alerts/services';
import { composeAlert, composeDigest } from '@/lib/alerts/text/compose';
import type { Alert } from '@/lib/alerts/text/describe';
import { wordsIn } from '@/lib/alerts/text/words';
import type { AlertFacts } from '@/policy/alerts/facts';
import { CHANNEL_KINDS, type ChannelKind } from '@/policy/alerts/pace';

const styleOf = (kind: ChannelKind, language = 'en') => ({
  ...SERVICES[kind],
  words: wordsIn(language),
  linkTo: (path) => `https://teslim.test${path}`,
});

const lastError = { result: 'tls', detail: 'The certificate has expired (CERT_HAS_EXPIRED)' };
const endpointId = 'ep_1';
const since = Date.UTC(2026, 10, 2, 2, 30);
const dead = {
  trigger: 'dead',
  endpointId,
  deliveryId: 'dlv_1',
  messageId: 'm1',
  eventType: 'order.created',
  attempts: 1,
  maxAttempts: 5,
  lastError,
} as const;

const alertOf = (facts: AlertFacts, more: Partial<Alert> = {}): Alert => ({
  facts,
  app: { id: 'app_1', name: 'Lale' },
  url: facts.trigger === 'throttled' ? null : 'https://***@pos.test/in?token=hunter2',
  highlights: [],
  ...more,
});

const alerts = (
  [
    dead,
    { trigger: 'failing', endpointId, since, lastError: { result: '599', detail: null } },
    {
      trigger: 'degraded',
      endpointId,
      disablesAt: since,
      lastError: { result: 'timeout', detail: 'No answer within 10 s' },
    },
    { trigger: 'restored', endpointId, since, missed: 1200 },
    { trigger: 'disabled', endpointId, reason: 'gone', lastError: { result: '410', detail: null } },
    { trigger: 'throttled', capClass: 'orders', capCount: 1320, limit: 120 },
    { trigger: 'behind', endpointId, since },
    { trigger: 'caught-up', endpointId, since },
  ] satisfies AlertFacts[]
).map((facts) => alertOf(facts));

test.for(['en', 'tr'])('each trigger and their digest read well in %s', async (language) => {
  const style = styleOf('telegram', language);
  const texts = [
    ...alerts.map((alert) => composeAlert(style, alert)),
    await composeDigest(style, alerts, { total: 2006, path: '/' }),
  ];
  await expect(`${texts.map(({ body }) => body).join('\n\n-----\n\n')}\n`).toMatchFileSnapshot(`texts.${language}.txt`);
});

test('whatever the names, errors and highlights, a text is whole, fits its service and keeps its lines', async () => {
  const wild = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.tuple(fc.constantFrom('&', '_', '😊', '\n', 'x'), fc.nat(5000)).map(([unit, count]) => unit.repeat(count)),
  );
  const highlights = fc.array(fc.record({ label: wild, value: wild }), { maxLength: 20 });
  const holds = fc.asyncProperty(
    fc.constantFrom(...CHANNEL_KINDS),
    wild,
    wild,
    highlights,
    async (kind, name, detail, highlights) => {
      const style = styleOf(kind);
      const alert = alertOf(
        { ...dead, lastError: { result: 'tls', detail } },
        { app: { id: 'app_1', name }, highlights },
      );
      const single = composeAlert(style, alert);
      const digest = await composeDigest(style, Array(50).fill(alert), { total: 50, path: '/' });
      for (const { body, subject } of [single, digest]) {
        expect(body.length).toBeLessThanOrEqual(style.maxLength);
        expect(body.isWellFormed()).toBe(true);
        expect(subject).not.toContain('\n');
      }
      expect(single.body).toMatch(
        /\nURL: .*\nLast error: .*\nAttempts: 1\/5\n\nhttps:\/\/teslim.test\/app\/app_1\/deliveries\/dlv_1$/,
      );
      const listed = digest.body.split('\n').filter((line) => line.startsWith('•')).length;
      expect(listed + Number(/^… and (\d+) more$/m.exec(digest.body)?.[1] ?? 0)).toBe(50);
    },
  );
  await fc.assert(holds, { seed: 3, numRuns: 60 });
});
