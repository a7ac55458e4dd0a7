import { bodyText } from '@/lib/engine/send/response-body';
import type { Attempt } from './read-rows';

// The control characters that no text holds: all but tab, line ends, form feed and escape.
// eslint-disable-next-line no-control-regex
const BINARY = /[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]/;

/** A response's head as text or, if it is none, a label that says what it is. */
export function responseText({
  responseHead,
  responseHeaders,
  responseCut,
}: Pick<Attempt, 'responseHead' | 'responseHeaders' | 'responseCut'>): string | null {
  if (!responseHead) return null;
  const { 'content-type': type, 'content-encoding': encoding } = (responseHeaders ?? {}) as Record<string, string>;
  const text = bodyText(responseHead, type, responseCut);
  if (!BINARY.test(text)) return text;
  const size = `${responseCut ? 'over ' : ''}${responseHead.length} bytes`;
  return `[Binary data: ${[size, type, encoding].filter(Boolean).join(', ')}]`;
}
