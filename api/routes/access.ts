import type { Route } from '@/api/route';

export const accessRoutes: Route[] = [];
