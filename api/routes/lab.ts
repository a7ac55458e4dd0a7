import type { Route } from '@/api/route';

export const labRoutes: Route[] = [];
