'use client';

import { createContext, use } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import type { EndpointStatusOut } from '@/api/schemas/insights';
import { useApp } from '@/components/data/use-viewer';

export const EndpointContext = createContext<EndpointStatusOut | null>(null);

/** The one answer that all of the endpoint page's banners go by. */
export function useEndpointStatus(): EndpointStatusOut {
  const status = use(EndpointContext);
  if (!status) throw new Error('This is for the parts of the endpoint page.');
  return status;
}

export interface CurrentEndpoint {
  endpoint: EndpointOut;
  /** For its routes. */
  params: { app_id: string; endpoint_id: string };
  /** The name of the policy that it follows. */
  policy: string;
  canWrite: boolean;
}

export function useEndpoint(): CurrentEndpoint {
  const { app, canWrite } = useApp();
  const { endpoint } = useEndpointStatus();
  return {
    endpoint,
    params: { app_id: app.id, endpoint_id: endpoint.id },
    policy: endpoint.policy ?? app.policy,
    canWrite,
  };
}
