import type { Route } from '@/api/route';

export const eventTypeRoutes: Route[] = [];
