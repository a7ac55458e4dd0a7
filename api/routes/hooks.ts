import type { Route } from '@/api/route';

export const hookRoutes: Route[] = [];
