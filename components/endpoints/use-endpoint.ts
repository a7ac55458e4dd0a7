'use client';

import { createContext, use } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import { useApp } from '@/components/data/use-viewer';

export const EndpointContext = createContext<EndpointOut | null>(null);

export interface CurrentEndpoint {
  endpoint: EndpointOut;
  /** Its path in the API. */
  route: string;
  /** For its routes. */
  params: { app_id: string; endpoint_id: string };
  /** The name of the policy that it follows. */
  policy: string;
  canWrite: boolean;
}

export function useEndpoint(): CurrentEndpoint {
  const { app, path, canWrite } = useApp();
  const endpoint = use(EndpointContext);
  if (!endpoint) throw new Error('useEndpoint is for the parts of the endpoint page.');
  return {
    endpoint,
    params: { app_id: app.id, endpoint_id: endpoint.id },
    route: `${path}/endpoint/${endpoint.id}`,
    policy: endpoint.policy ?? app.policy,
    canWrite,
  };
}
