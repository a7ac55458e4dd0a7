import { Webhook } from 'svix';
import { expect } from 'vitest';
import { readCsv } from '@/cli/import/read-csv';
import { purgeSome } from '@/lib/retention/purge';
import { test } from '@/test/support/world';
import { csvFile, launchImport, secretOf, serve, stored } from './fixture';

const SECRET = secretOf('lale');
const importCsv = (world, content, ...flags) => launchImport(world, ['csv', csvFile(content), ...flags]).ended;

const CLEAN = `application,url,name,secret,event_types,description,disabled
lale,https://pos.example.com/a,Lale Lokantası,${SECRET},"order.created,order.paid","Kasa; 12"" ekran",true
lale,https://pos.example.com/b,,,,,false
`;
const SEMICOLONS = `application;url;name;secret;event_types;description;disabled
lale;https://pos.example.com/a;Lale Lokantası;${SECRET};order.created, order.paid;"Kasa; 12"" ekran";DOĞRU
lale;https://pos.example.com/b;;;;;YANLIŞ
`;

function read(text: string) {
  const { applications, problems } = readCsv('a.csv', text);
  expect(problems).toEqual([]);
  return applications.map(({ fields, endpoints }) => ({ ...fields, endpoints: endpoints.map((each) => each.fields) }));
}

test.for(
  Object.entries({
    commas: CLEAN,
    semicolons: SEMICOLONS,
    tabs: SEMICOLONS.replace(/;(?! )/g, '\t'),
    CRLF: CLEAN.replaceAll('\n', '\r\n'),
    'a sep= line': `sep=;\n${SEMICOLONS}`,
    'a title': `Webhooks, "March;;\n;;;\n${SEMICOLONS}`,
    'empty rows': SEMICOLONS.replaceAll('\n', '\n;;;;;;\n \n'),
    'empty columns': CLEAN.replace(/^(?=.)/gm, ',').replaceAll('\n', ',,\n'),
    'a column of its own': CLEAN.replace(/^(?=.)/gm, 'id,'),
    'other titles': CLEAN.replace(/.*/, '"APPLİCATİON", URL ,Name,Secret,Event Types,Description,Disabled?'),
    'yes and nothing': CLEAN.replace('true', 'Yes').replace(',,,,,false', ''),
    "a database's nulls": CLEAN.replace(',,,,,false', ',NULL,\\N,NULL,NULL,NULL'),
    'an array and t': CLEAN.replace('order.created,order.paid', '{$&}').replace('true', 't').replace('false', '0'),
  }),
)('a table with %s is read right', ([, text]) => {
  expect(read(text)).toEqual([
    {
      uid: 'lale',
      name: 'Lale Lokantası',
      endpoints: [
        {
          url: 'https://pos.example.com/a',
          secret: SECRET,
          filterTypes: ['order.created', 'order.paid'],
          description: 'Kasa; 12" ekran',
          disabled: true,
        },
        { url: 'https://pos.example.com/b', filterTypes: [], description: '', disabled: false },
      ],
    },
  ]);
});

test.for([
  [CLEAN.replace(/.*\n/, ''), 'has no header'],
  [CLEAN.replace('secret', 'secert'), 'has unknown columns ("secert"), and lacks secret.'],
  [CLEAN.replace('name', 'URL'), 'has the column "url" twice'],
  ['application,url\n,\n', 'has no rows'],
  [`gul,https://gul.example.com\n${CLEAN}`, 'has an endpoint on line 1, above its header on line 2'],
  [`${CLEAN}\ngul,https://gul.example.com,,"${SECRET}\n`, 'line 5: a cell that starts with a quotation mark'],
])('a table that cannot be read is refused with its cause (%#)', ([text, cause]) => {
  expect(() => readCsv('a.csv', text)).toThrow(cause);
  expect(() => readCsv('a.csv', text)).not.toThrow(SECRET);
});

test('a column that is passed over is named, and so is an application in two spellings', () => {
  const text = `${CLEAN.replace('disabled', 'disabled,Remarks')}LALE,https://pos.example.com/c`;
  expect(readCsv('a.csv', text)).toMatchObject({
    notes: [{ where: 'Line 1', text: 'Not imported: the columns "Remarks".' }],
    problems: [{ where: 'Line 4', text: 'application: is spelt almost as on line 2, and would be another one' }],
  });
});

test.for(['All', 'all events', 'none', 'null', '-'])('%s is not taken for an event type', (word) => {
  expect(readCsv('a.csv', `application,url,event_types\nlale,https://pos.example.com,${word}`)).toMatchObject({
    applications: [],
    problems: [{ where: 'Line 2', text: expect.stringContaining('Leave the cell empty for all types') }],
  });
});

test('each bad row is named, and nothing is written unless they are to be skipped', async ({ world }) => {
  await world.app({ uid: 'full' });
  await world.succeed('POST', '/app/full/endpoint', { url: 'https://full.example.com/own' });
  const table = [
    'application,url,secret,event_types,disabled,name',
    `lale,https://pos.example.com/s3cret,${SECRET},"a\nb",,Lale`,
    'lale,http://pos.example.com/s3cret',
    'lale,https://pos.example.com/b,whsec_s3cret',
    'lale,https://pos.example.com/c,,a sipariş',
    'lale,https://pos.example.com/d,,,maybe',
    'lale,HTTPS://pos.example.com/s3cret',
    'lale,https://pos.example.com/e,,,,Gül',
    'lale,https://pos.example.com/f,,,,,s3cret',
    'Gül Kafe,https://gul.example.com/a',
    'Gül Kafe,https://gul.example.com/b',
    ',https://gul.example.com/c',
    ...Array.from({ length: 101 }, (_, n) => `full,https://full.example.com/${n}`),
  ].join('\n');
  const before = await stored(world);
  const { code, stdout, stderr } = await importCsv(world, table, '--environment', 'production');
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr.split('\n').filter((line) => !line.endsWith('…'))).toEqual([
    'Refused:',
    '  Line 4: url: The URL needs https://. Only a sandbox application accepts http://.',
    expect.stringMatching(/^ {2}Line 5: secret: .*whsec_/),
    expect.stringMatching(/^ {2}Line 6: event_types, number 2: /),
    '  Line 7: disabled: must be true, false or empty',
    expect.stringMatching(/^ {2}Line 8: An earlier row of this application has the same URL/),
    "  Line 9: name: is the application's, and line 2 gives it another",
    expect.stringMatching(/^ {2}Line 10: Column 7 has a value and no title/),
    expect.stringMatching(/^ {2}Line 11: application: must be 1 to 256 letters/),
    '  Line 12: Its application is refused (Line 11).',
    '  Line 13: application: must not be empty',
    '  Line 113: An application has at most 100 endpoints.',
    '  Line 114: An application has at most 100 endpoints.',
    'error: Found 12 problems. Nothing was written. Mend them, or add --skip-invalid.',
    '',
  ]);
  expect(stderr).not.toContain('s3cret');
  expect(await stored(world)).toEqual(before);

  const rest = await importCsv(world, table.replace(/\nfull.*/g, ''), '--environment', 'production', '--skip-invalid');
  expect(rest).toMatchObject({ code: 0, stdout: 'Imported 1 application, 1 endpoint and 0 event types.\n' });
  expect(rest.stderr).toContain('Skipped:\n  Line 4');
});

test('a second run changes nothing, whatever has been edited or deleted since', async ({ world }) => {
  const receiver = await serve();
  await world.app({ uid: 'gul' });
  const own = await world.succeed('POST', '/app/gul/endpoint', { url: `${receiver.url}/own` });
  const rows = ['kept', 'moved', 'deleted'].map((name) => `lale;${receiver.url}/${name};${SECRET};${name}`);
  const table = ['\uFEFFApplication;URL;Secret;Description', ...rows, `gul;${own.url};${SECRET}`].join('\r\n');
  const flags = ['--environment', 'sandbox', '--format', 'payload'];

  const empty = await stored(world);
  const plan = await importCsv(world, table, ...flags, '--dry-run');
  expect(plan.stdout).toContain('Plan:\n  Application lale: New, with 3 new endpoints.\n');
  expect(plan.stdout).toContain('Line 5: Left as it is in Teslim, where these differ: secret, format.');
  expect(await stored(world)).toEqual(empty);

  expect((await importCsv(world, table, ...flags)).stdout).toContain('Imported 1 application, 3 endpoints');
  await world.publish('order.created', { id: 1 }, { app: 'lale' });
  await world.settle();
  expect(receiver.requests).toHaveLength(3);
  for (const { body, headers } of receiver.requests) {
    new Webhook(SECRET).verify(body, headers);
    expect(body).toBe('{"id":1}');
  }

  const [, moved, deleted] = (await world.succeed('GET', '/app/lale/endpoint?order=ascending')).data;
  expect((await world.succeed('GET', `/app/lale/endpoint/${moved.id}/history`)).data).toMatchObject([
    { action: 'created' },
  ]);
  await world.succeed('PATCH', `/app/lale/endpoint/${moved.id}`, { url: `${receiver.url}/new`, uid: 'till' });
  await world.succeed('DELETE', `/app/lale/endpoint/${deleted.id}`);
  await world.succeed('DELETE', `/app/gul/endpoint/${own.id}`);
  await world.settle();
  expect(await purgeSome(world.ctx)).toBe(true);
  const before = await stored(world);
  expect(JSON.parse((await importCsv(world, table, ...flags, '--json')).stdout)).toMatchObject({
    endpoints: { new: 0, present: 2, deleted: 2 },
    notes: [{ where: 'Line 3', text: 'Left as it is in Teslim, where these differ: url.' }],
  });
  expect(await stored(world)).toEqual(before);
});

test('two imports at once make each thing once, with one entry in the audit log', async ({ world }) => {
  const endpoints = [1, 2, 3].map((n) => ({ url: `https://pos.example.com/${n}`, secret: SECRET }));
  const body = { application: { uid: 'lale', name: 'Lale' }, endpoints };
  const answers = await Promise.all([1, 2, 3].map(() => world.succeed('POST', '/import/application', body)));
  const states = answers.flatMap((answer) => [answer.application, ...answer.endpoints]).map(({ state }) => state);
  expect(states.sort()).toEqual([...Array(4).fill('new'), ...Array(8).fill('present')]);
  const { body: log, text } = await world.api('GET', '/audit?order=ascending');
  expect(log.data.map(({ action }) => action)).toEqual(['application.created', ...Array(3).fill('endpoint.created')]);
  expect(text + JSON.stringify(answers)).not.toContain(SECRET.slice(6));
});

test('UTF-16 and an unknown policy are each refused in one line', async ({ world }) => {
  const [wide, policy] = await Promise.all([
    importCsv(world, Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')),
    importCsv(world, CLEAN, '--policy', 'nowhere'),
  ]);
  expect(wide.stderr).toMatch(/^error: .* is not UTF-8 text\. Save it as CSV UTF-8\.\n$/);
  expect(policy.stderr).toMatch(/^error: policy: .*nowhere.*\n$/);
});
