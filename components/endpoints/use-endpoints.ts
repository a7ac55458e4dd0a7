'use client';

import type { EndpointOut } from '@/api/schemas/endpoint';
import { useWholeList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';

/** All of the application's endpoints. None until they have come, or unless `wanted`. */
export function useEndpoints(wanted: boolean): EndpointOut[] {
  return useWholeList('/app/{app_id}/endpoint', { params: useApp().params, enabled: wanted }).data ?? [];
}
