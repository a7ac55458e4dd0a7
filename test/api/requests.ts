import { Webhook } from 'standardwebhooks';
import * as newest from 'svix';
import * as first from 'svix-1';
import { expect, vi } from 'vitest';
import { OPERATOR_KEY } from '@/test/support/context';
import { checkResponse } from '@/test/support/openapi';

/** Both major versions of Svix's SDK, each with its names for what version 2 renamed. */
export const SDKS = [
  { version: 1, sdk: first, upsert: 'update', setHeaders: 'updateHeaders', filter: 'filterTypes' },
  { version: 2, sdk: newest, upsert: 'upsert', setHeaders: 'setHeaders', filter: 'eventTypes' },
];

/** Svix's own client, pointed at loopback. Each answer that it gets is checked against the OpenAPI document. */
export function svixOf({ Svix }, world, token = OPERATOR_KEY) {
  const checked = async (url, init) => {
    const response = await fetch(url, init);
    checkResponse(init.method, url.pathname.replace('/api/v1', ''), response.status, await response.clone().text());
    return response;
  };
  return new Svix(token, { serverUrl: world.url, numRetries: 0, fetch: checked });
}

/** Expects a 422 that names `place`, such as `body.url`, and gives the `reason`. */
export function expectInvalid(response, place, reason = '') {
  expect(response.status, response.text).toBe(422);
  const said = response.body.detail.map(({ loc, msg }) => ({ place: loc.join('.'), msg }));
  expect(said).toContainEqual({ place, msg: expect.stringMatching(reason) });
}

/** Whether the stock verifier accepts a request, at the moved clock's time. */
export function verifies(world, secret, { body, headers }) {
  const now = vi.spyOn(Date, 'now').mockReturnValue(world.ctx.clock.now());
  try {
    new Webhook(secret).verify(body, headers);
    return true;
  } catch {
    return false;
  } finally {
    now.mockRestore();
  }
}

export function secretOf(filler) {
  return `whsec_${Buffer.alloc(32, filler).toString('base64')}`;
}
