'use client';

import { useEffect, useRef } from 'react';
import { type FieldValues, type Path, useForm, type UseFormReturn } from 'react-hook-form';
import { ApiError, type Cause } from '@/client/api-error';
import type { Client } from '@/client/client';
import { stringifyJson } from '@/client/raw-json';
import { useUnsavedWork } from '@/components/ui/unsaved-work';
import { type ActionOptions, useAction } from './action';
import { mistakeAt, useCauseText, useErrorText } from './error-text';

interface EditOptions<Values, Body, Answer> extends Omit<ActionOptions<Answer>, 'onError'> {
  /** What the controls hold, named as the body's fields are. When these change, controls that the viewer has not touched follow. */
  values: Values;
  /** The body that some values stand for. It may throw a `mistakeAt`. By default, the values themselves. */
  toBody?: (values: Values) => Body;
  /** Whoever edits sends `changes`, the fields that differ from `values`, and so undoes no teammate's work. Whoever creates sends `body`. */
  send: (api: Client, edit: { changes: Partial<Body>; body: Body; values: Values }) => Promise<Answer>;
  /** False for a form whose text is not worth a question before it is dropped, such as a sign-in. */
  guarded?: boolean;
}

/** What `Form` takes. */
export interface Edit<Values extends FieldValues, Answer = unknown> {
  form: UseFormReturn<Values>;
  submit: () => void;
  busy: boolean;
  answer: Answer | undefined;
  /** The names of the fields on screen, which show their own mistakes. */
  shown: Set<string>;
}

// A form's `resetOptions` apply to every reset that does not say otherwise.
const AS_SAVED = { keepDirty: false, keepDirtyValues: false };

function changesOf<Body>(before: Body, after: Body): Partial<Body> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    stringifyJson(value) !== stringifyJson(before[name as keyof Body]);
  return Object.fromEntries(Object.entries(after as object).filter(differs)) as Partial<Body>;
}

/** The one way to create or change something from a form. A refusal lands at its field, and the typed work stays. */
export function useEdit<Values extends FieldValues, Body = Values, Answer = unknown>({
  values,
  toBody = (same) => same as unknown as Body,
  send,
  guarded = true,
  done,
  onDone,
}: EditOptions<Values, Body, Answer>): Edit<Values, Answer> {
  const [causeText, errorText] = [useCauseText(), useErrorText()];
  const form = useForm<Values>({ values, resetOptions: { keepDirty: true, keepDirtyValues: true, keepErrors: true } });
  const shown = useRef(new Set<string>()).current;
  const { isDirty, defaultValues } = form.formState;
  const release = useUnsavedWork(guarded && isDirty);
  // `keepDirty` holds the flag as it was, even where the new values are just what the viewer has typed.
  useEffect(() => {
    const typed = form.getValues();
    if (isDirty && stringifyJson(typed) === stringifyJson(defaultValues)) form.reset(typed, AS_SAVED);
  }, [form, isDirty, defaultValues]);

  function show(error: Error): void {
    const fieldOf = ({ field }: Cause): string | undefined =>
      field.map((_, depth) => field.slice(0, depth + 1).join('.')).findLast((name) => shown.has(name));
    const causes = error instanceof ApiError ? error.causes : [];
    // Backwards, so that the first mistake keeps its field, and the focus.
    for (const cause of causes.toReversed()) {
      const name = fieldOf(cause);
      if (name) form.setError(name as Path<Values>, { message: causeText(cause) }, { shouldFocus: true });
    }
    const rest = causes.filter((cause) => !fieldOf(cause));
    if (causes.length === 0) form.setError('root', { message: errorText(error) });
    else if (rest.length > 0) form.setError('root', { message: errorText(new ApiError(null, rest)) });
  }

  const action = useAction(
    async (api, typed: Values) => {
      const body = toBody(typed);
      let changes: Partial<Body> | undefined;
      const answer = await send(api, {
        body,
        values: typed,
        // Only on demand: a new form's empty values may stand for no body at all.
        get changes() {
          return (changes ??= changesOf(toBody(values), body));
        },
      });
      const typedSince = changesOf(typed, structuredClone(form.getValues()));
      if (Object.keys(typedSince).length === 0) release();
      form.reset(typed, AS_SAVED);
      for (const [name, value] of Object.entries(typedSince)) {
        form.setValue(name as Path<Values>, value as Values[string], { shouldDirty: true });
      }
      return answer;
    },
    { done, onDone, onError: show },
  );

  function submit(): void {
    if (action.busy) return;
    form.clearErrors();
    action.run(structuredClone(form.getValues()));
  }
  return { form, submit, busy: action.busy, answer: action.answer, shown };
}

/** For `toBody`: the number in a control's text, or null for none. */
export function numberIn<Name extends string>(values: Record<Name, string>, name: Name): number | null {
  const text = values[name].trim();
  if (text === '') return null;
  if (!/^-?\d+$/.test(text)) throw mistakeAt(name, 'not-whole-number');
  return Number(text);
}

/** For `toBody`: the same, where there must be one. */
export function requiredNumberIn<Name extends string>(values: Record<Name, string>, name: Name): number {
  const number = numberIn(values, name);
  if (number === null) throw mistakeAt(name, 'required');
  return number;
}

/** For `toBody`: the words in a control's text, whatever separates them, or null for none. */
export function wordsIn(text: string): string[] | null {
  const words = [...new Set(text.split(/[\s,;]+/).filter(Boolean))];
  return words.length > 0 ? words : null;
}
