import type { Route } from '@/api/route';

export const alertChannelRoutes: Route[] = [];
