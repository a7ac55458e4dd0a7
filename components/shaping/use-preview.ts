'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { PreviewOut } from '@/api/schemas/shaping';
import { portalClient } from '@/components/data/client';
import { mistakeAt } from '@/components/data/error-text';
import { useEndpoint } from '@/components/endpoints/use-endpoint';
import { jsonIn } from './json-in';
import { scriptBodyOf, type ScriptValues } from './script-card';

export type Sample = { msgId: string } | { eventType: string; payload: string };

type Typed = { sample: Sample; filter: string; script: ScriptValues };

const PAUSE_MS = 400;

function sampleBodyOf(sample: Sample): object {
  if ('msgId' in sample) return sample;
  const payload = jsonIn('payload', sample.payload);
  if (!payload) throw mistakeAt('payload', 'required');
  return { eventType: sample.eventType.trim(), payload };
}

/** Asks the server once typing has paused. `stale` says that the answer is for what was there before. */
export function usePreview(typed: Typed): {
  data: PreviewOut | undefined;
  error: Error | null;
  refetch: () => unknown;
  stale: boolean;
} {
  const { params, endpoint } = useEndpoint();
  const now = JSON.stringify(typed);
  const [settled, setSettled] = useState(now);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(now), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [now]);

  const { data, error, refetch, isPlaceholderData } = useQuery({
    queryKey: ['preview', endpoint.id, endpoint.updatedAt, settled],
    queryFn({ signal }) {
      const { sample, filter, script } = JSON.parse(settled) as Typed;
      const { code, enabled, variables } = scriptBodyOf(script);
      const unsaved = { payloadFilter: jsonIn('payloadFilter', filter), code: enabled ? code : null, variables };
      const body = { ...sampleBodyOf(sample), ...unsaved };
      return portalClient()('POST /app/{app_id}/endpoint/{endpoint_id}/preview', { params, body, signal });
    },
    placeholderData: keepPreviousData,
    // Its key may hold a variable that was just typed.
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  return { data, error, refetch, stale: isPlaceholderData || now !== settled };
}
