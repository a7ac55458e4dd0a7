import { useSyncExternalStore } from 'react';

/** What a portal in a frame remembers. `token` is its portal link's. */
export type Visit = { token: string; language: string | null; theme: string | null };

/** False on the server. */
export const IS_FRAMED = typeof window !== 'undefined' && window.top !== window;

/** The same for a component, which is first drawn as the server drew it. */
export function useFramed(): boolean {
  return useSyncExternalStore(
    () => () => undefined,
    () => IS_FRAMED,
    () => false,
  );
}

let visit: Visit | null = null;
const listeners = new Set<() => void>();

export const currentVisit = (): Visit | null => visit;

export function useVisit(): Visit | null {
  return useSyncExternalStore(subscribe, currentVisit, () => null);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function setVisit(next: Visit | null): void {
  visit = next;
  history.replaceState(history.state, '');
  for (const listener of listeners) listener();
}

/** A portal link's address holds a new visit. */
function visitInAddress(): Visit | null {
  if (location.pathname !== '/link') return null;
  const query = new URLSearchParams(location.search);
  return { token: location.hash.slice(1), language: query.get('language'), theme: query.get('theme') };
}

// A frame may have neither cookies nor storage. Its own entries in the browser's history outlast a reload, no other
// frame shares them, and no request carries them. Next writes each entry's state afresh, so the visit is added to it.
if (IS_FRAMED) {
  for (const method of ['pushState', 'replaceState'] as const) {
    const write = history[method].bind(history);
    history[method] = (state: object | null, unused, url) => write({ ...state, visit }, unused, url);
  }
  visit = visitInAddress() ?? (history.state as { visit?: Visit } | null)?.visit ?? null;
  // A link to a place on the page makes an entry with no state.
  addEventListener('hashchange', () => setVisit(visitInAddress() ?? visit));
}
