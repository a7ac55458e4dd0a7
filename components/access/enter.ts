'use client';

import { useMutation } from '@tanstack/react-query';
import { signIn } from 'next-auth/react';
import { useSearchParams } from 'next/navigation';
import { ApiError } from '@/components/data/api';

/** next-auth answers every refusal with 401, and with the kind that the server gave it. */
const STATUS: Record<string, number> = { unauthenticated: 401, 'not-found': 404, 'rate-limited': 429 };

export async function signInBy(provider: 'password' | 'link', fields: Record<string, string>): Promise<void> {
  // By default next-auth would keep this page's address in a cookie, a link's token included.
  const result = await signIn(provider, { ...fields, redirect: false, callbackUrl: '/' });
  if (!result || result.error) throw new ApiError(STATUS[result?.error ?? ''] ?? 503, []);
}

/** Where `?next=` asks to go after signing in. Anyone can write it into a link, so it never leads to another site. */
export function useNext(): () => string {
  const next = useSearchParams().get('next') ?? '/';
  return () => {
    const url = URL.canParse(next, location.origin) ? new URL(next, location.origin) : null;
    return url?.origin === location.origin ? url.href : '/';
  };
}

interface Entering<Input> {
  enter: (input: Input) => void;
  busy: boolean;
  error: Error | null;
}

/** Runs the steps that sign someone in, then loads the page that they return, so that nothing cached for another stays. */
export function useEnter<Input = void>(steps: (input: Input) => Promise<string>): Entering<Input> {
  const { mutate, isPending, isSuccess, error } = useMutation({
    mutationFn: steps,
    onSuccess: (destination) => location.replace(destination),
  });
  return { enter: mutate, busy: isPending || isSuccess, error };
}
