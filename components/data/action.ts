'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { ApiError } from '@/client/api-error';
import type { Client } from '@/client/client';
import { useToast } from '@/components/ui/toast';
import type { Tone } from '@/components/ui/tone';
import { DOUBLE_CLICK_MS } from '@/policy/repeat';
import { portalClient } from './client';
import { useErrorText } from './error-text';

export interface ActionOptions<Answer> {
  /** A toast that says what the server did. */
  done?: string | ((answer: Answer) => string | [string, Tone]);
  onDone?: (answer: Answer) => void;
  /** Shows a failure in its place. Without this, it is a toast. */
  onError?: (error: Error) => void;
}

export interface Action<Input, Answer> {
  run: (input: Input) => void;
  busy: boolean;
  /** Of the last run. It is kept nowhere else, so it may hold a secret. */
  answer: Answer | undefined;
  error: Error | null;
  reset: () => void;
}

// `randomUUID` is only there under https.
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** Whether a failure leaves no doubt about what the server did. */
function isSettled(failure: Error): boolean {
  return (
    failure instanceof ApiError &&
    !failure.passing &&
    !['key-in-use', 'key-reused'].includes(failure.answer.reason ?? '')
  );
}

/**
 * A write, or the reading of a secret. A double click runs it once. So does a second try after an answer was lost,
 * since `api` sends the same Idempotency-Key until a run has been answered. Afterwards all on screen is read again,
 * and it stays busy until then, so that nobody acts twice on what was true before.
 */
export function useAction<Input = void, Answer = unknown>(
  act: (api: Client, input: Input) => Promise<Answer>,
  { done, onDone, onError }: ActionOptions<Answer> = {},
): Action<Input, Answer> {
  const [toast, errorText] = [useToast(), useErrorText()];
  const key = useRef<string | null>(null);
  // State changes only with the next render, which two submits can outrun.
  const running = useRef(false);
  const [justRan, setJustRan] = useState(false);
  const [rereading, setRereading] = useState(false);
  const queries = useQueryClient();
  const { mutate, isPending, data, error, reset } = useMutation({
    mutationFn: (input: Input) => act(portalClient({ 'idempotency-key': (key.current ??= newKey()) }), input),
    onSuccess(answer) {
      key.current = null;
      const said = typeof done === 'function' ? done(answer) : done;
      if (typeof said === 'string') toast(said);
      else if (said) toast(...said);
      onDone?.(answer);
    },
    onError(failure) {
      if (isSettled(failure)) key.current = null;
      if (onError) onError(failure);
      else toast(errorText(failure), 'bad');
    },
    onSettled(_, failure) {
      running.current = false;
      if (failure) return;
      setRereading(true);
      // Joins the reads that the write has set off.
      void queries.refetchQueries({ type: 'active' }, { cancelRefetch: false }).then(() => setRereading(false));
    },
  });
  useEffect(() => {
    if (!justRan) return;
    const timer = setTimeout(() => setJustRan(false), DOUBLE_CLICK_MS);
    return () => clearTimeout(timer);
  }, [justRan]);

  function run(input: Input): void {
    if (running.current || justRan || rereading) return;
    running.current = true;
    if (error && !onError) toast(null);
    setJustRan(true);
    mutate(input);
  }
  return { run, busy: isPending || justRan || rereading, answer: data, error, reset };
}
