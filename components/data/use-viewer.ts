'use client';

import { createContext, use } from 'react';
import type { Me } from '@/api/schemas/access';
import type { ApplicationOut } from '@/api/schemas/application';

export const MeContext = createContext<Me | null>(null);
export const ApplicationContext = createContext<ApplicationOut | null>(null);

/** Who is signed in. The shell shows no page until it knows. */
export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error('useMe is for pages inside the shell.');
  return me;
}

/** Whether the viewer is an operator who is not read-only. */
export function useMayOperate(): boolean {
  const me = useMe();
  return me.operator && !me.scopes;
}

export function mayWrite(me: Me, appId: string): boolean {
  return !me.scopes && (me.operator || me.roles[appId] === 'developer');
}

export interface CurrentApplication {
  app: ApplicationOut;
  /** `/app/{id}`, which starts its pages' addresses. */
  path: string;
  /** For its routes. */
  params: { app_id: string };
  canWrite: boolean;
}

export function useApp(): CurrentApplication {
  const me = useMe();
  const app = use(ApplicationContext);
  if (!app) throw new Error('useApp is for pages under /app/[app].');
  return {
    app,
    path: `/app/${app.id}`,
    params: { app_id: app.id },
    canWrite: mayWrite(me, app.id),
  };
}
