'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, type Page, type Query, withQuery } from './api';

/** Reads every page of a short list, for a screen that searches it or offers it as a choice. */
export function useWholeList<Row>(path: string, query: Query = {}): UseQueryResult<Row[]> {
  return useQuery({
    queryKey: [withQuery(path, query), 'whole'],
    async queryFn() {
      const rows: Row[] = [];
      let page: Page<Row> | undefined;
      while (!page?.done) {
        page = await api<Page<Row>>('GET', withQuery(path, { ...query, limit: 250, iterator: page?.iterator }));
        rows.push(...page.data);
      }
      return rows;
    },
  });
}
