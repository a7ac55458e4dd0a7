import type { Route } from '@/api/route';

export const feedRoutes: Route[] = [];
