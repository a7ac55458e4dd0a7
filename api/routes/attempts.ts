import type { Route } from '@/api/route';

export const attemptRoutes: Route[] = [];
