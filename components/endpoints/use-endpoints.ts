'use client';

import type { EndpointOut } from '@/api/schemas/endpoint';
import type { Page } from '@/components/data/api';
import { useApi } from '@/components/data/use-api';
import { useApp } from '@/components/data/use-viewer';

/** All of the application's endpoints, which fit on one page. None until they have come, or unless `wanted`. */
export function useEndpoints(wanted: boolean): EndpointOut[] {
  const { path } = useApp();
  return useApi<Page<EndpointOut>>(wanted ? `${path}/endpoint` : null, { query: { limit: 250 } }).data?.data ?? [];
}
