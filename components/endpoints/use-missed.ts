'use client';

import type { EndpointStatusOut } from '@/api/schemas/insights';
import { useEndpointStatus } from './use-endpoint';

/** How many messages this endpoint missed, and how many deliveries wait. */
export function useMissed(): Pick<EndpointStatusOut, 'missed' | 'waiting'> {
  return useEndpointStatus();
}
