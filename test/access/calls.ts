import { expect, onTestFinished } from 'vitest';
import { startSmtp } from '@/test/support/smtp';

export const PASSWORD = 'correct horse battery';

export const ANONYMOUS = { token: null };

export const tokenOf = (url: string) => new URL(url).hash.slice(1);

/** What an operator's POST made. */
export async function make(world, path: string, body?, options?) {
  const answer = await world.api('POST', path, body, options);
  expect(answer.status, answer.text).toBeLessThan(300);
  return answer.body;
}

export async function statusOf(world, method: string, path: string, options, body?) {
  return (await world.api(method, path, body, options)).status;
}

export async function withMail(world) {
  const smtp = await startSmtp();
  onTestFinished(smtp.close);
  Object.assign(world.ctx.settings, { smtpUrl: smtp.url, mailFrom: 'teslim@example.com' });
  return smtp;
}
