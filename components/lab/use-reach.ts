'use client';

import type { PolicyReachOut } from '@/api/schemas/lab';
import { useRead } from '@/components/data/read';

export type Reach = PolicyReachOut['data'][number];

type Lookup = {
  state: 'loading' | 'failed' | 'known';
  /** Undefined unless the state is `known`, and then for a name that no policy has. */
  of: (name: string) => Reach | undefined;
  retry: () => void;
};

/** Looks up whom each policy touches. `fresh` takes no earlier answer. */
export function useReach({ fresh = false } = {}): Lookup {
  const { data, error, refetch } = useRead('/overview/policy', { fresh });
  return {
    state: error ? 'failed' : data ? 'known' : 'loading',
    of: (name) => (error ? undefined : data?.data.find((policy) => policy.name === name)),
    retry: () => void refetch(),
  };
}
