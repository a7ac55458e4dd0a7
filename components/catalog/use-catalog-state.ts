'use client';

import { parseAsString, useQueryStates, type UseQueryStatesReturn } from 'nuqs';

const PARSERS = { q: parseAsString.withDefault(''), type: parseAsString.withDefault('') };

/** The search and the chosen type, which live in the URL. */
export function useCatalogState(): UseQueryStatesReturn<typeof PARSERS> {
  return useQueryStates(PARSERS);
}
