import type { Route } from '@/api/route';

export const policyRoutes: Route[] = [];
