import type { Attempt } from '@/lib/db/generated/client';

/** A response's head as text. Where it was cut inside a character, that character is left out. */
export function responseText({
  responseHead,
  responseCut,
}: Pick<Attempt, 'responseHead' | 'responseCut'>): string | null {
  return responseHead && new TextDecoder().decode(responseHead, { stream: responseCut });
}
