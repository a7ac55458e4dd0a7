'use client';

import { useSearchParams } from 'next/navigation';

export type UrlState<Name extends string> = Record<Name, string>;

/** State kept in the query string, so that every view is a link. A value equal to its default is left out. */
export function useUrlState<Name extends string>(
  defaults: UrlState<Name>,
): [UrlState<Name>, (changes: Partial<UrlState<Name>>) => void] {
  const parameters = useSearchParams();
  const names = Object.keys(defaults) as Name[];
  const state = Object.fromEntries(names.map((name) => [name, parameters.get(name) ?? defaults[name]]));

  function change(changes: Partial<UrlState<Name>>): void {
    const url = new URL(location.href);
    for (const name of names) {
      const value = changes[name];
      if (value === defaults[name]) url.searchParams.delete(name);
      else if (value !== undefined) url.searchParams.set(name, value);
    }
    // Next follows the History API, and unlike its router this asks the server for nothing.
    history.replaceState(null, '', url);
  }

  return [state as UrlState<Name>, change];
}
