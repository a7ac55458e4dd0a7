import { Webhook } from 'standardwebhooks';
import { describe, expect } from 'vitest';
import { test } from '@/test/support/world';
import { addHook, ALLOW } from './fixture';

const FAIL_MODES = [
  ['open', 'allow'],
  ['closed', 'deny'],
] as const;

const answering = (...bodies: unknown[]) => bodies.map((body) => ({ status: 200, body }));

async function openBreaker(hook: Awaited<ReturnType<typeof addHook>>) {
  for (let calls = 0; calls < 50 && (await hook.health()).state !== 'open'; calls++) await hook.call();
  expect((await hook.health()).state).toBe('open');
  return hook.endpoint.requests.length;
}

describe('a gate', () => {
  test('is asked once, signed, and its denial is a successful attempt', async ({ world }) => {
    const hook = await addHook(world, answering({ decision: 'deny', reason: 'Mutfak kapalı' }), { failMode: 'open' });
    const answer = await hook.call({ total: 145 });
    expect(answer).toEqual({
      decision: 'deny',
      source: 'receiver',
      reason: 'Mutfak kapalı',
      deliveryId: expect.any(String),
    });

    const { body, headers } = await hook.endpoint.nextRequest();
    expect(
      new Webhook(hook.endpoint.secret).sign(String(headers['webhook-id']), new Date(world.ctx.clock.now()), body),
    ).toBe(headers['webhook-signature']);
    expect(JSON.parse(body)).toMatchObject({ type: 'order.accept', data: { total: 145 } });
    const delivery = await world.api('GET', `/app/${hook.endpoint.appId}/delivery/${answer.deliveryId}`);
    expect(delivery.body).toMatchObject({ kind: 'hook', status: 'succeeded', attemptCount: 1 });
    expect((await hook.health()).state).toBe('healthy');
  });

  test.for(FAIL_MODES)(
    'that fails %s gives %s for a failure or an unreadable answer',
    async ([failMode, decision], { world }) => {
      const unusable = [
        { ...ALLOW, status: 500 },
        ...answering('', 'OK', '{"decision":"allow"', {}, null, { decision: 'maybe' }),
      ];
      const hook = await addHook(world, unusable, { failMode });
      for (const answer of unusable)
        expect(await hook.call(), JSON.stringify(answer)).toMatchObject({ decision, source: 'failMode' });
      await world.advance('1h');
      expect(hook.endpoint.requests).toHaveLength(unusable.length);
      expect(await hook.health()).toMatchObject({ state: 'failing', consecutiveDead: 0 });
    },
  );

  test.for(FAIL_MODES)('that fails %s gives %s at its timeout', async ([failMode, decision], { world }) => {
    const hook = await addHook(world, 'hang', { failMode, timeout: '2s' });
    const late = hook.call();
    const { response } = await hook.endpoint.nextRequest();
    await world.jump('1999ms');
    response.end(JSON.stringify(ALLOW.body));
    expect(await late).toMatchObject({ decision: 'allow', source: 'receiver' });

    const never = hook.call();
    await hook.endpoint.nextRequest();
    await world.jump('2s');
    expect(await never).toMatchObject({ decision, source: 'failMode' });
  });

  test('can read an answer of another shape', async ({ world }) => {
    const answers = answering(
      { result: { ok: true } },
      { result: { ok: false } },
      { result: { ok: 'true' } },
      { result: {} },
    );
    const hook = await addHook(world, answers, { failMode: 'open', decisionPointer: '/result/ok', allowValue: true });
    expect([await hook.call(), await hook.call(), await hook.call(), await hook.call()]).toMatchObject([
      { decision: 'allow', source: 'receiver' },
      { decision: 'deny', source: 'receiver' },
      { decision: 'deny', source: 'receiver' },
      { decision: 'allow', source: 'failMode' },
    ]);
  });

  test.for(FAIL_MODES)(
    'that fails %s gives %s with no request while the breaker is open',
    async ([failMode, decision], { world }) => {
      const hook = await addHook(world, 503, { failMode });
      const sent = await openBreaker(hook);
      hook.endpoint.answerWith('hang');
      expect(await hook.call()).toMatchObject({ decision, source: 'failMode' });
      await world.settle();
      expect(hook.endpoint.requests).toHaveLength(sent);
    },
  );

  test.for([{ paused: true }, { disabled: true }])(
    'makes no request to an endpoint that is %j',
    async (change, { world }) => {
      const hook = await addHook(world, ALLOW);
      await world.api('PATCH', hook.endpoint.path, change);
      expect(await hook.call()).toMatchObject({ decision: 'deny', source: 'failMode' });
      await world.api('PATCH', hook.endpoint.path, { paused: false, disabled: false });
      await world.settle();
      expect(hook.endpoint.requests.filter(({ headers }) => headers['teslim-event-type'] === 'order.accept')).toEqual(
        [],
      );
    },
  );

  test('is the one probe after the cooldown, which nobody waits for', async ({ world }) => {
    const hook = await addHook(world, 503);
    const sent = await openBreaker(hook);
    await world.advance(`${Date.parse((await hook.health()).nextProbeAt) - world.ctx.clock.now()}ms`);
    const probed = new Promise<() => void>((resolve) =>
      hook.endpoint.answerWith([
        ({ response }) => (resolve(() => response.end(JSON.stringify(ALLOW.body))), 'hang'),
        ALLOW,
      ]),
    );
    const answers = await Promise.all(Array.from({ length: 5 }, () => hook.call()));
    expect(answers).toMatchObject(Array(5).fill({ decision: 'deny', source: 'failMode' }));

    (await probed)();
    await world.settle();
    expect(hook.endpoint.requests).toHaveLength(sent + 1);
    expect((await hook.health()).state).toBe('healthy');
    expect(await hook.call()).toMatchObject({ decision: 'allow', source: 'receiver' });
  });
});

describe('an action', () => {
  test('returns the receiver’s JSON byte for byte, up to 64 KB', async ({ world }) => {
    const exact = '{"id":9007199254740993,"price":1.10}';
    const ofSize = (bytes: number) => `"${'x'.repeat(bytes - 2)}"`;
    const hook = await addHook(world, answering(exact, ofSize(65_536), ofSize(65_537), '1'.repeat(65_537), 'OK'), {
      kind: 'action',
    });
    expect((await world.api('POST', `${hook.path}/call`, { payload: {} })).text).toContain(`"data":${exact}`);
    expect(await hook.call()).toMatchObject({ decision: 'allow', source: 'receiver', data: 'x'.repeat(65_534) });
    for (const answer of [await hook.call(), await hook.call(), await hook.call()]) {
      expect([answer.decision, answer.source, 'data' in answer]).toEqual(['deny', 'failMode', false]);
    }
  });

  test('is never the probe, since its caller has been told that it did not happen', async ({ world }) => {
    const hook = await addHook(world, 503, { kind: 'action' });
    const sent = await openBreaker(hook);
    await world.advance('1h');
    expect(await hook.call()).toMatchObject({ source: 'failMode' });
    await world.settle();
    expect(hook.endpoint.requests).toHaveLength(sent);
  });
});
