'use client';

import {
  keepPreviousData,
  useInfiniteQuery,
  type UseInfiniteQueryResult,
  useQuery,
  type UseQueryResult,
} from '@tanstack/react-query';
import { pathOf } from '@/client/client';
import type { AnswerOf, Arguments, Call, RequestOf } from '@/client/routes';
import { portalClient } from './client';
import { isShutOut } from './query-client';

export const LIVE_MS = 3000;

type PathOf<Name> = Name extends `GET ${infer Path}` ? Path : never;
type ReadPath = PathOf<Call>;
type Get<Path> = `GET ${Path & string}` & Call;

type Page<Row> = { data: Row[]; iterator: string | null; done: boolean };
type ListPath = { [Path in ReadPath]: AnswerOf<Get<Path>> extends Page<unknown> ? Path : never }[ReadPath];
export type RowOf<Path extends ListPath> = AnswerOf<Get<Path>> extends Page<infer Row> ? Row : never;

interface ReadOptions {
  /** False reads nothing yet. */
  enabled?: boolean;
  /** Polls while the tab is visible: every three seconds, or at the given interval. */
  live?: boolean | number;
  /** Shows the last answer while that of a changed query loads. `Loaded` marks it as such. */
  keep?: boolean;
  /** Never answers from the cache. For what an editor starts from. */
  fresh?: boolean;
  /** Reads again when this changes, and not when the tab comes back. For a secret, since each read is audited. */
  version?: string;
}

type Options<Path> = RequestOf<Get<Path>> & ReadOptions;
type AnyOptions = ReadOptions & { params?: object; query?: object };

const getText = portalClient().text as (call: string, request: AnyOptions & { signal: AbortSignal }) => Promise<string>;

async function get<Answer>(path: string, options: AnyOptions, signal: AbortSignal, query?: object): Promise<Answer> {
  return JSON.parse(
    await getText(`GET ${path}`, { ...options, query: { ...options.query, ...query }, signal }),
  ) as Answer;
}

function settingsOf(path: string, form: string, options: AnyOptions): { queryKey: string[] } {
  const { enabled, live, keep, fresh, version } = options;
  const settings = {
    queryKey: [pathOf(path, options), form, fresh ? 'fresh' : 'cached', version ?? ''],
    enabled,
    refetchInterval: ({ state }: { state: { error: Error | null } }) =>
      !isShutOut(state.error) && (live === true ? LIVE_MS : live),
    placeholderData: keep ? keepPreviousData : undefined,
    ...(version && { refetchOnWindowFocus: false, refetchOnReconnect: false }),
    ...(fresh && { gcTime: 0, staleTime: 0 }),
  };
  return settings;
}

/** Reads a route. Its `data` is dropped as soon as the viewer may no longer see it. */
export function useRead<Path extends ReadPath>(
  path: Path,
  ...[options]: Arguments<Options<Path>>
): UseQueryResult<AnswerOf<Get<Path>>> {
  return useQuery({
    ...settingsOf(path, 'json', options ?? {}),
    queryFn: ({ signal }) => get<AnswerOf<Get<Path>>>(path, options ?? {}, signal),
  });
}

/** The same, with the answer's own text beside it, for one that holds a payload or an example: parsing rounds long numbers. */
export function useReadText<Path extends ReadPath>(
  path: Path,
  ...[options]: Arguments<Options<Path>>
): UseQueryResult<{ answer: AnswerOf<Get<Path>>; text: string }> {
  return useQuery({
    ...settingsOf(path, 'text', options ?? {}),
    async queryFn({ signal }) {
      const text = await getText(`GET ${path}`, { ...options, signal });
      return { answer: JSON.parse(text) as AnswerOf<Get<Path>>, text };
    },
  });
}

export type Listed<Path extends ListPath> = { rows: RowOf<Path>[]; pages: AnswerOf<Get<Path>>[] };

/** Reads a list page by page. `LoadMore` fetches the next. */
export function useList<Path extends ListPath>(
  path: Path,
  ...[options]: Arguments<Options<Path>>
): UseInfiniteQueryResult<Listed<Path>> {
  return useInfiniteQuery({
    ...settingsOf(path, 'pages', options ?? {}),
    queryFn: ({ pageParam: iterator, signal }) => get<Page<RowOf<Path>>>(path, options ?? {}, signal, { iterator }),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => (page.done ? null : page.iterator),
    select: ({ pages }) => ({ rows: pages.flatMap((page) => page.data), pages }) as Listed<Path>,
  });
}

/** Reads every page of a short list, for a screen that searches it or offers it as a choice. */
export function useWholeList<Path extends ListPath>(
  path: Path,
  ...[options]: Arguments<Options<Path>>
): UseQueryResult<RowOf<Path>[]> {
  return useQuery({
    ...settingsOf(path, 'whole', options ?? {}),
    async queryFn({ signal }) {
      const rows: RowOf<Path>[] = [];
      for (let page: Page<RowOf<Path>> | undefined; !page?.done;) {
        page = await get<Page<RowOf<Path>>>(path, options ?? {}, signal, { limit: 250, iterator: page?.iterator });
        rows.push(...page.data);
      }
      return rows;
    },
  });
}
