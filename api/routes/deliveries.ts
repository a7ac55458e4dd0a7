import type { Route } from '@/api/route';

export const deliveryRoutes: Route[] = [];
