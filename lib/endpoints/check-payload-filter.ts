import { Refusal } from '@/lib/base/errors';
import { compileFilter, FilterMistake } from '@/policy/payload-filter/compile';

/** A filter's JSON text as it is stored: null for one that lets everything through. */
export function checkPayloadFilter(text: string | null | undefined): string | null | undefined {
  if (text == null) return text;
  try {
    return compileFilter(text) && text;
  } catch (error) {
    if (!(error instanceof FilterMistake)) throw error;
    throw new Refusal(error.reason, error.params as never).at('payloadFilter', ...error.path);
  }
}
