'use client';

import type { MissedOut } from '@/api/schemas/recovery';
import { useApi } from '@/components/data/use-api';
import { useEndpoint } from './use-endpoint';

// Counting reads up to thousands of rows, and every action of the viewer's counts afresh anyway.
const MISSED_LIVE_MS = 10_000;

/** How many messages this endpoint missed, and how many deliveries wait for a retry. */
export function useMissed(): MissedOut | undefined {
  return useApi<MissedOut>(`${useEndpoint().route}/missed`, { live: MISSED_LIVE_MS }).data;
}
