import { readFileSync } from 'node:fs';
import { dnsCache } from 'nodemailer/lib/shared';
import { expect, onTestFinished, test } from 'vitest';
import { MovedClock } from '@/lib/base/clock';
import { sendMail } from '@/lib/base/mail/send-mail';
import { startSmtp } from '@/test/support/smtp';

const pem = (name) => readFileSync(`test/send/certificates/${name}.pem`, 'utf8');
const STARTTLS = { disabledCommands: [], key: pem('key'), cert: pem('valid') };

// By its spelling this host is another machine. nodemailer finds it on loopback, and asks no resolver.
const REMOTE = 'receiver.test';
dnsCache.set(REMOTE, { value: { addresses: ['127.0.0.1'] } });

async function mailThrough(authority, query = '', options = {}) {
  const logins = [];
  const smtp = await startSmtp({
    disabledCommands: ['STARTTLS'],
    authOptional: true,
    allowInsecureAuth: true,
    onAuth({ password }, { secure }, done) {
      logins.push({ password, secure });
      done(null, { user: 'bob' });
    },
    ...options,
  });
  onTestFinished(() => smtp.close());
  const settings = { smtpUrl: smtp.url.replace('127.0.0.1', authority) + query, mailFrom: 'teslim@example.com' };
  const mail = { to: 'ops@example.com', subject: 'Reset', text: 'A link' };
  const error = await sendMail({ settings, clock: new MovedClock(0) }, mail).catch(({ message }) => message);
  return { error, logins, mails: smtp.mails.length };
}

test.for([REMOTE, `bob:gizli@${REMOTE}`])('nothing goes to %s where it offers no STARTTLS', async (authority) => {
  expect(await mailThrough(authority)).toEqual({ error: expect.stringContaining('STARTTLS'), logins: [], mails: 0 });
});

test('mail goes to another machine over TLS, if its certificate is trusted', async () => {
  const sent = await mailThrough(`bob:gizli@${REMOTE}`, `?tls.ca=${encodeURIComponent(pem('valid'))}`, STARTTLS);
  expect(sent).toEqual({ error: undefined, logins: [{ password: 'gizli', secure: true }], mails: 1 });
  expect(await mailThrough(`bob:gizli@${REMOTE}`, '', STARTTLS)).toMatchObject({ logins: [], mails: 0 });
});

test.for([
  'ignoreTLS=true',
  'requireTLS=false',
  'opportunisticTLS=true',
  'secured=true',
  'tls.rejectUnauthorized=false',
  'tls.minVersion=TLSv1',
  'jsonTransport=true',
])('the option %s is refused by name', async (option) => {
  const error = expect.stringContaining(`cannot have the option "${option.split('=')[0]}"`);
  expect(await mailThrough(`bob:gizli@${REMOTE}`, `?${option}`)).toEqual({ error, logins: [], mails: 0 });
});

test('loopback needs no TLS, and may keep a self-signed certificate', async () => {
  expect(await mailThrough('bob:gizli@127.0.0.1')).toMatchObject({ error: undefined, mails: 1 });
  expect(await mailThrough('127.0.0.1', '', STARTTLS)).toMatchObject({ error: undefined, mails: 1 });
  expect(await mailThrough('127.0.0.1', '?tls.rejectUnauthorized=true', STARTTLS)).toMatchObject({ mails: 0 });
});

test('options that do no harm are taken, and the mail still goes over TLS', async () => {
  const harmless = 'secure=true&pool=true&connectionTimeout=5000&socketTimeout=60000&tls.minVersion=TLSv1.3';
  const sent = await mailThrough(
    `bob:gizli@${REMOTE}`,
    `?${harmless}&tls.ca=${encodeURIComponent(pem('valid'))}`,
    STARTTLS,
  );
  expect(sent).toEqual({ error: undefined, logins: [{ password: 'gizli', secure: true }], mails: 1 });
});
