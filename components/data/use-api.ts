'use client';

import {
  keepPreviousData,
  useInfiniteQuery,
  type UseInfiniteQueryResult,
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryResult,
} from '@tanstack/react-query';
import { useToast } from '@/components/ui/toast';
import { api, type Page, type Query, withQuery } from './api';

export const LIVE_MS = 3000;

interface ReadOptions {
  query?: Query;
  /** Polls while the tab is visible: every three seconds, or at the given interval. */
  live?: boolean | number;
  /** Shows the last answer while that of a changed query loads. */
  keep?: boolean;
}

/** Reads a route. A null path reads nothing yet. */
export function useApi<Answer>(path: string | null, { query, live, keep }: ReadOptions = {}): UseQueryResult<Answer> {
  const url = withQuery(path ?? '', query);
  return useQuery({
    queryKey: [url],
    queryFn: () => api<Answer>('GET', url),
    enabled: path !== null,
    refetchInterval: live === true ? LIVE_MS : live,
    placeholderData: keep ? keepPreviousData : undefined,
  });
}

/** Reads a list page by page. Its `data` is the rows so far; `LoadMore` fetches the next page. */
export function useApiList<Row>(path: string, { query, live, keep }: ReadOptions = {}): UseInfiniteQueryResult<Row[]> {
  return useInfiniteQuery({
    queryKey: [withQuery(path, query), 'pages'],
    queryFn: ({ pageParam }) => api<Page<Row>>('GET', withQuery(path, { ...query, iterator: pageParam })),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => (page.done ? null : page.iterator),
    select: ({ pages }) => pages.flatMap((page) => page.data),
    refetchInterval: live === true ? LIVE_MS : live,
    placeholderData: keep ? keepPreviousData : undefined,
  });
}

interface ActionOptions<Answer> {
  /** A toast to show on success. */
  done?: string;
  onDone?: (answer: Answer) => void;
  /** The caller shows the error itself, as a form does. Otherwise it is a toast. */
  inline?: boolean;
}

/** A write. Afterwards everything on screen is read again, so no caller has to know what it changed. */
export function useAction<Input = void, Answer = unknown>(
  act: (input: Input) => Promise<Answer>,
  { done, onDone, inline }: ActionOptions<Answer> = {},
): UseMutationResult<Answer, Error, Input> {
  const queryClient = useQueryClient();
  const toast = useToast();
  return useMutation({
    mutationFn: act,
    onSuccess: (answer) => {
      if (done) toast(done);
      onDone?.(answer);
      void queryClient.invalidateQueries();
    },
    onError: (error) => {
      if (!inline) toast(error.message, 'bad');
      // A refusal often means that the page was out of date.
      void queryClient.invalidateQueries();
    },
  });
}
