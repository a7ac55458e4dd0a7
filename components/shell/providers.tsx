'use client';

import { QueryClientProvider } from '@tanstack/react-query';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { type ReactNode, useState } from 'react';
import { BrandContext } from '@/components/branding/use-brand';
import { createQueryClient } from '@/components/data/query-client';
import { ToastProvider } from '@/components/ui/toast';
import { UnsavedWorkProvider } from '@/components/ui/unsaved-work';
import type { Brand } from '@/policy/branding';
import { useDoubleClickGuard } from './double-click';
import { OnlyFrameable } from './in-frame';
import { PreferencesProvider, type Served } from './preferences-provider';

interface ProvidersProps {
  brand: Brand;
  served: Served;
  children: ReactNode;
}

export function Providers({ brand, served, children }: ProvidersProps): ReactNode {
  const [queryClient] = useState(createQueryClient);
  useDoubleClickGuard();
  return (
    <BrandContext value={brand}>
      <QueryClientProvider client={queryClient}>
        <PreferencesProvider served={served}>
          <ToastProvider>
            <UnsavedWorkProvider>
              <NuqsAdapter>
                <OnlyFrameable>{children}</OnlyFrameable>
              </NuqsAdapter>
            </UnsavedWorkProvider>
          </ToastProvider>
        </PreferencesProvider>
      </QueryClientProvider>
    </BrandContext>
  );
}
