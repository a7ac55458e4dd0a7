import { MutationCache, type Query, QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError } from '@/client/api-error';

/** No answer, or a fault of the server's: asking again may help. */
export function isPassing(error: Error): boolean {
  return !(error instanceof ApiError) || error.passing;
}

/** The viewer may not see it, or it is no longer there. */
export function isShutOut(error: Error | null): error is ApiError {
  return error instanceof ApiError && [401, 403, 404].includes(error.status ?? 0);
}

export function createQueryClient(): QueryClient {
  const refused = new WeakSet<object>();

  /** What the viewer has lost once, they may have lost elsewhere: other pages are forgotten, and this one is read again. */
  function forget(except?: object): void {
    client.removeQueries({ type: 'inactive' });
    void client.invalidateQueries({ predicate: (query: Query) => query !== except && !refused.has(query) });
  }

  const queryCache = new QueryCache({
    onSuccess: (_, query) => void refused.delete(query),
    onError(error, query) {
      if (!isShutOut(error) || refused.has(query)) return;
      refused.add(query);
      query.setState({ data: undefined });
      forget(query);
    },
  });
  // After a write everything is read again, so no screen has to know what it changed. A refusal often means that the page was out of date.
  const mutationCache = new MutationCache({
    onSettled() {
      client.removeQueries({ type: 'inactive' });
      void client.invalidateQueries();
    },
  });
  // Otherwise a browser that is offline holds each call back in silence, even one to localhost.
  const networkMode = 'always';
  const client = new QueryClient({
    queryCache,
    mutationCache,
    defaultOptions: {
      queries: {
        networkMode,
        refetchOnReconnect: true,
        staleTime: 1000,
        retry: (failures, error) => failures < 2 && isPassing(error),
      },
      // An answer may hold a secret, which must go with the component that shows it.
      mutations: { networkMode, gcTime: 0 },
    },
  });
  return client;
}
