/**
 * Whether an application may have `wanted` more of something that all share: only if as much as it then has stays free.
 * One alone gets half, each of n greedy ones gets a part in n + 1, and a newcomer always finds one such part unused.
 */
export function fitsShare({ limit, all, own }: { limit: number; all: number; own: number }, wanted: number): boolean {
  return own + wanted <= limit - all - wanted;
}
