'use client';

import type { PolicyReachOut } from '@/api/schemas/lab';
import { useApi } from '@/components/data/use-api';

/** Looks up whom a policy touches. It gives undefined while that loads, and for a name that no policy has. */
export function useReach(): (name: string) => PolicyReachOut['data'][number] | undefined {
  const reach = useApi<PolicyReachOut>('/overview/policy').data;
  return (name) => reach?.data.find((policy) => policy.name === name);
}
