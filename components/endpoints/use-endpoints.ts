'use client';

import { use } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import { useWholeList } from '@/components/data/read';
import { ApplicationContext } from '@/components/data/use-viewer';

/** All of the application's endpoints. None until they have come, outside an application, or unless `wanted`. */
export function useEndpoints(wanted: boolean): EndpointOut[] {
  const app = use(ApplicationContext);
  const params = { app_id: app?.id ?? '' };
  return useWholeList('/app/{app_id}/endpoint', { params, enabled: wanted && app !== null }).data ?? [];
}
