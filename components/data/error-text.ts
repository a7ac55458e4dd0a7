'use client';

import { useLocale } from 'next-intl';
import { ApiError, type Cause } from '@/client/api-error';
import { useBrandForViewer } from '@/components/branding/use-brand';
import { isReason, portalText, type Reason, type ReasonArguments } from '@/text/refusals';

/** A mistake that the browser finds itself, in the form that the API gives one. */
export function mistakeAt<Code extends Reason>(
  field: string,
  reason: Code,
  ...[params]: ReasonArguments<Code>
): ApiError {
  return new ApiError(422, [{ reason, params: params ?? {}, field: field ? field.split('.') : [], text: reason }]);
}

/** Words one cause of a refusal in the viewer's language. */
export function useCauseText(): (cause: Cause) => string {
  const [language, brand] = [useLocale(), useBrandForViewer()];
  // A reason that this page does not know comes from a newer server.
  return ({ reason, params, text }) => (isReason(reason) ? portalText(language, reason, params, brand) : text);
}

export function useErrorText(): (error: Error) => string {
  const [language, causeText] = [useLocale(), useCauseText()];
  return (error) =>
    error instanceof ApiError
      ? [...new Set(error.causes.map(causeText))].join(' ')
      : portalText(language, 'portal-fault', {});
}
