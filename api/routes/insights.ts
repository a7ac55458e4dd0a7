import type { Route } from '@/api/route';

export const insightRoutes: Route[] = [];
