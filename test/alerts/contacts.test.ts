import { Svix } from 'svix';
import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { OPERATOR_KEY } from '@/test/support/context';
import { addGonePolicy } from '@/test/support/gone-policy';
import { addPerson } from '@/test/support/people';
import { test, type World } from '@/test/support/world';
import { addChat, addSmtp } from './fixture';

const CONTACT = 'ayse@lale.example';
const [FAILING, DISABLED, WORKING] = [
  '🟠 Endpoint Hata Veriyor',
  '⛔ Endpoint Devre Dışı Bırakıldı',
  '🟢 Endpoint Yeniden Çalışıyor',
];

const titlesOf = ({ mails }) => mails.map(({ subject }) => subject.split(' · ')[0]);
const recipientsOf = ({ mails }) => mails.flatMap(({ to }) => to).sort();

function publishMany(world: World, appId: string, count: number) {
  const messages = Array(count).fill({ appId, eventType: 'order.created', payload: {} });
  return world.succeed('POST', '/msg/batch', { messages });
}

/** Its first delivery disables it. */
async function goneEndpoint(world: World, fields: object) {
  const app = await world.app({ policy: await addGonePolicy(world), ...fields });
  return world.endpoint({ app, answers: 410 });
}

async function openForThreeDays(world: World, endpoint) {
  await publishMany(world, endpoint.appId, 25);
  await world.advance('5m');
  await world.jump('72h');
  await world.publish('order.created');
}

/** What makes each preset disable a failing endpoint. One of them never does. */
const WAYS_TO_DISABLE = {
  standard: openForThreeDays,
  restomenum: openForThreeDays,
  'restomenum-legacy': openForThreeDays,
  iletiniz(world, endpoint) {
    endpoint.answerWith(404);
    return publishMany(world, endpoint.appId, 50);
  },
  svix(world, endpoint) {
    endpoint.answerWith({ status: 503, headers: { 'webhook-delivery': 'disable' } });
    return world.publish('order.created');
  },
  muditapos: null,
};

test.for(Object.keys(PRESETS))(
  'under %s, a contact gets one mail for each turn of health, in their language and with a way in',
  async (policy, { world }) => {
    await world.addWorker();
    const smtp = await addSmtp(world);
    world.ctx.settings.entryUrl = 'https://shop.example/webhooks?app={appId}&next={next}';
    const app = await world.app({ policy, contactEmails: [CONTACT], language: 'tr' });
    const endpoint = await world.endpoint({ app, answers: 503 });
    await world.publish('order.created');
    await world.advance('899s');
    expect(smtp.mails).toEqual([]);
    await world.advance('1s');
    expect(titlesOf(smtp)).toEqual([FAILING]);

    const disable = WAYS_TO_DISABLE[policy];
    await disable?.(world, endpoint);
    await world.advance('10m');
    endpoint.answerWith(200);
    if (disable) await world.succeed('POST', `${endpoint.path}/activate`);
    await world.advance('1m');
    const troubles = disable ? [FAILING, DISABLED] : [FAILING];
    expect(titlesOf(smtp)).toEqual(troubles);

    await publishMany(world, app.id, 2);
    await world.advance('1h');
    expect(titlesOf(smtp)).toEqual([...troubles, WORKING]);
    const link = `https://shop.example/webhooks?app=${app.id}&next=%2Fapp%2F${app.id}%2Fendpoints%2F${endpoint.id}`;
    for (const { to, text } of smtp.mails) expect([to, text.trim().split('\n').at(-1)]).toEqual([[CONTACT], link]);
  },
);

test('a breaker that closes before anyone was told of a failure sends no mail', async ({ world }) => {
  const smtp = await addSmtp(world);
  const app = await world.app({ contactEmails: [CONTACT] });
  const endpoint = await world.endpoint({ app, answers: 503 });
  const operators = await addChat(world, null, 'slack');
  await publishMany(world, app.id, 25);
  await world.advance('1m');
  endpoint.answerWith(200);
  await world.advance('20m');
  expect(operators.texts().at(-1)).toContain('Endpoint is working again');
  expect(smtp.mails).toEqual([]);
});

test('a contact who is also a developer gets one mail, and another application’s contact none', async ({ world }) => {
  const smtp = await addSmtp(world);
  await world.app({ contactEmails: ['other@example.com'] });
  const { appId } = await goneEndpoint(world, { contactEmails: ['AYSE@lale.example', 'can@lale.example'] });
  await addPerson(world, 'developer', { app: { id: appId }, email: CONTACT });
  await world.publish('order.created');
  await world.advance('1m');
  expect(recipientsOf(smtp)).toEqual([CONTACT, 'can@lale.example']);
});

test('a mail that waits goes to no contact who was removed, and in the language that is now set', async ({ world }) => {
  const smtp = await addSmtp(world);
  const { appId } = await goneEndpoint(world, { contactEmails: [CONTACT, 'leaver@lale.example'] });
  smtp.refuse(450, 'Try again later');
  await world.publish('order.created');
  await world.settle();
  await world.succeed('PATCH', `/app/${appId}`, { contactEmails: [CONTACT], language: 'tr' });
  smtp.refuse(null);
  await world.advance('1m');
  expect([recipientsOf(smtp), titlesOf(smtp)]).toEqual([[CONTACT], [DISABLED]]);
});

test('deleting the application ends the mail that waits, and leaves no address', async ({ world }) => {
  const smtp = await addSmtp(world);
  const { appId } = await goneEndpoint(world, { contactEmails: [CONTACT] });
  smtp.refuse(450, 'Try again later');
  await world.publish('order.created');
  await world.settle();
  const stored = async () =>
    (await world.ctx.db.sql('select id from teslim.alert_channel union all select id from teslim.application')).length;
  expect(await stored()).toBe(2);
  await world.succeed('DELETE', `/app/${appId}`);
  smtp.refuse(null);
  await world.advance('1m');
  expect([smtp.mails, await stored()]).toEqual([[], 0]);
});

test('a PUT from Svix’s SDK, or one with null, keeps the contacts and the language', async ({ world }) => {
  const kept = { contactEmails: [CONTACT], language: 'tr' };
  await world.app({ uid: 'lale', ...kept });
  await new Svix(OPERATOR_KEY, { serverUrl: world.url }).application.upsert('lale', { name: 'Renamed', uid: 'lale' });
  expect(await world.succeed('GET', '/app/lale')).toMatchObject({ name: 'Renamed', ...kept });
  expect(await world.succeed('PUT', '/app/lale', { name: 'L', contactEmails: null, language: null })).toMatchObject(
    kept,
  );
  expect((await world.succeed('PATCH', '/app/lale', { contactEmails: [] })).contactEmails).toEqual([]);
});

test('an address is taken as people type or paste it, and a wrong one is named by its place', async ({ world }) => {
  const path = `/app/${(await world.app()).id}`;
  for (const typed of [
    ' Ayse@Lale.Example\n',
    'Ayşe Yılmaz <ayse@lale.example>',
    '"Yılmaz, Ayşe" <ayse@lale.example>,',
    'mailto:ayse@lale.example',
    '\u202aayse@lale.example\u200b;',
  ]) {
    const { contactEmails } = await world.succeed('PATCH', path, { contactEmails: [typed, CONTACT] });
    expect.soft(contactEmails, typed).toEqual([CONTACT]);
  }
  expect(await world.succeed('PATCH', path, { contactEmails: ['a@örnek.example'], language: ' TR' })).toMatchObject({
    contactEmails: ['a@xn--rnek-4qa.example'],
    language: 'tr',
  });
  for (const typed of ['', 'ayse', 'a@x.example, b@x.example', 'a@x.example <b@x.example>', 'a@x.example\nBcc: b']) {
    const { status, body } = await world.api('PATCH', path, { contactEmails: [CONTACT, typed] });
    expect
      .soft([status, body.detail], typed)
      .toMatchObject([
        422,
        [{ loc: ['body', 'contactEmails', expect.toBeOneOf([1, '1'])], reason: 'not-one-address' }],
      ]);
  }
  const six = Array.from({ length: 6 }, (_, n) => `${n}@example.com`);
  expect((await world.api('PATCH', path, { contactEmails: six })).text).toContain('at most 5');
});

test('a developer may add 20 contacts a day, and read-only access and guests none', async ({ world }) => {
  const app = await world.app({ contactEmails: [CONTACT] });
  const path = `/app/${app.id}`;
  const set = async (as, contactEmails) => (await world.api('PATCH', path, { contactEmails }, as)).status;
  const guest = { token: (await world.succeed('POST', `/auth/app-portal-access/${app.id}`, {})).token };
  expect([await set(guest, []), await set((await addPerson(world, 'read-only', { app })).as, [])]).toEqual([403, 403]);
  expect((await world.api('GET', path, undefined, guest)).body.contactEmails).toEqual(['a***@lale.example']);
  expect((await world.api('GET', '/app', undefined, guest)).text).not.toContain(CONTACT);

  const { as } = await addPerson(world, 'developer', { app });
  const five = (round) => Array.from({ length: 5 }, (_, n) => `${round}.${n}@example.com`);
  const statuses = [];
  for (const round of [1, 2, 3, 4, 5]) statuses.push(await set(as, five(round)));
  expect(statuses).toEqual([200, 200, 200, 200, 429]);
  expect([await set(as, five(4).slice(1)), await set({}, five(6))]).toEqual([200, 200]);
  await world.jump('1d');
  expect(await set(as, five(7))).toBe(200);
});

test('with open sign-up, a sandbox’s developer can add only members, and keep whom the operator added', async ({
  world,
}) => {
  world.ctx.settings.signup = 'open';
  const app = await world.app({ contactEmails: [CONTACT] });
  const { as, email } = await addPerson(world, 'developer', { app });
  const set = (contactEmails) => world.api('PATCH', `/app/${app.id}`, { contactEmails }, as);
  expect((await set([CONTACT, 'stranger@example.com'])).text).toContain('mail-members-only');
  expect((await set([CONTACT, email])).body.contactEmails).toEqual([CONTACT, email]);
});

test('the operator sees who is failing with nobody to tell, and why', async ({ world }) => {
  async function failing(name, fields = {}) {
    const app = await world.app({ name, policy: 'muditapos', ...fields });
    const endpoint = await world.endpoint({ app, answers: 503 });
    await world.publish('order.created');
    await world.settle();
    return endpoint;
  }
  const list = (query = '') => world.succeed('GET', `/overview/untold${query}`);
  const untold = async () => (await list()).data.map(({ appName, cause }) => `${appName} ${cause}`);
  await world.endpoint();
  const alone = await failing('alone');
  await failing('contact', { contactEmails: [CONTACT] });
  await addPerson(world, 'developer', { app: { id: (await failing('developer')).appId } });
  await addPerson(world, 'read-only', { app: { id: (await failing('reader')).appId } });
  await addChat(world, (await failing('chat')).appId, 'slack');
  await addChat(world, (await failing('picky')).appId, 'slack', { triggers: ['throttled'] });
  await world.succeed('PATCH', (await failing('switched off')).path, { disabled: true });
  await world.succeed('DELETE', `/app/${(await failing('deleted')).appId}`);
  expect(await untold()).toEqual([
    ...['alone', 'contact', 'developer', 'reader'].map((name) => `${name} no-mail`),
    'picky no-trigger',
  ]);

  await addSmtp(world);
  expect(await untold()).toEqual(['alone no-recipient', 'reader no-recipient', 'picky no-trigger']);
  const first = await list('?limit=2');
  expect(await list(`?iterator=${first.iterator}`)).toMatchObject({
    data: [{ appName: 'picky', endpoints: 1 }],
    done: true,
  });
  alone.answerWith(200);
  await world.advance('1m');
  expect(await untold()).toEqual(['reader no-recipient', 'picky no-trigger']);
});

test('an application whose only contact has no such mailbox is untold, until a mail arrives', async ({ world }) => {
  const smtp = await addSmtp(world);
  const untold = async () => (await world.succeed('GET', '/overview/untold')).data;
  const other = await goneEndpoint(world, { contactEmails: [CONTACT] });
  await world.publish('order.created', {}, { app: other.appId });
  await world.advance('1m');

  const { appId, path } = await goneEndpoint(world, { contactEmails: [CONTACT] });
  smtp.refuse(550);
  await world.publish('order.created', {}, { app: appId });
  await world.advance('1m');
  expect(await untold()).toEqual([{ appId, appName: expect.any(String), endpoints: 1, cause: 'mail-failed' }]);

  smtp.refuse(null);
  await world.succeed('POST', `${path}/activate`);
  await world.publish('order.created', {}, { app: appId });
  await world.advance('1m');
  expect([titlesOf(smtp), await untold()]).toEqual([Array(2).fill('⛔ Endpoint disabled'), []]);
});
