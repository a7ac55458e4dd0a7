import type { Route } from '@/api/route';

export const recoveryRoutes: Route[] = [];
