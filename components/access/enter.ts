'use client';

import { useQueryState } from 'nuqs';
import type { FieldValues } from 'react-hook-form';
import { ApiError, type Cause, errorOf, noAnswer } from '@/client/api-error';
import type { Client } from '@/client/client';
import { expectCaller } from '@/components/data/client';
import { type Edit, useEdit } from '@/components/data/edit';

/** next-auth's own client is not used: when a call gets no answer, it leaves the page, and what was typed there. */
async function askNextAuth<Answer>(path: string, init?: RequestInit): Promise<Answer> {
  let response: Response, text: string;
  try {
    response = await fetch(`/api/auth/${path}`, init);
    text = await response.text();
  } catch (cause) {
    throw noAnswer(cause);
  }
  // It answers 401 for every refusal, and names it in the answer's `url`.
  if (!response.ok && response.status !== 401) throw errorOf(response.status, text);
  return JSON.parse(text) as Answer;
}

/** Returns where next-auth would send the browser. */
async function postToNextAuth(path: string, fields: Record<string, string>): Promise<URL> {
  const { csrfToken } = await askNextAuth<{ csrfToken: string }>('csrf');
  const body = new URLSearchParams({ callbackUrl: '/', ...fields, csrfToken, json: 'true' });
  return new URL((await askNextAuth<{ url: string }>(path, { method: 'POST', body })).url);
}

export async function signInBy(provider: 'password' | 'link', fields: Record<string, string>): Promise<void> {
  const { searchParams } = await postToNextAuth(`callback/${provider}`, fields);
  const error = searchParams.get('error');
  if (error === null && !searchParams.has('csrf')) return;
  const failed = { reason: 'sign-in-failed', params: {} };
  const { reason, params } = error?.startsWith('{') ? (JSON.parse(error) as Cause) : failed;
  throw new ApiError(401, [{ reason, params, field: [], text: reason }]);
}

export async function goToProvider(callbackUrl: string): Promise<void> {
  location.assign(await postToNextAuth('signin/oidc', { callbackUrl }));
}

/** Loads a page afresh, so that nothing cached for another stays. It never settles, and so its button stays busy. */
export function leaveFor(url: string): Promise<never> {
  location.replace(url);
  return new Promise(() => undefined);
}

/** Where `?next=` asks to go after signing in. Anyone can write it into a link, so it never leads to another site. */
export function useNext(): () => string {
  const [next] = useQueryState('next', { defaultValue: '/' });
  return () => {
    const url = URL.canParse(next, location.origin) ? new URL(next, location.origin) : null;
    return url?.origin === location.origin ? url.href : '/';
  };
}

/** A form whose steps sign someone in, and return the page to go to. */
export function useEnter<Values extends FieldValues>(
  values: Values,
  steps: (api: Client, values: Values) => Promise<string>,
): Edit<Values> {
  return useEdit({
    values,
    guarded: false,
    async send(api, typed) {
      expectCaller(null);
      return leaveFor(await steps(api, typed.values));
    },
  });
}
