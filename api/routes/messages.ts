import type { Route } from '@/api/route';

export const messageRoutes: Route[] = [];
