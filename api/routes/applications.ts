import type { Route } from '@/api/route';

export const applicationRoutes: Route[] = [];
