import { QueryClient } from '@tanstack/react-query';
import { ApiError } from './api';

/** No answer, or a fault of the server's: asking again may help. */
export function isPassing(error: Error): boolean {
  return !(error instanceof ApiError && error.status < 500);
}

export function createQueryClient(): QueryClient {
  // Otherwise a browser that is offline holds each call back in silence, even one to localhost.
  const networkMode = 'always';
  return new QueryClient({
    defaultOptions: {
      queries: { networkMode, staleTime: 1000, retry: (failures, error) => failures < 2 && isPassing(error) },
      mutations: { networkMode },
    },
  });
}
