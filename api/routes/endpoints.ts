import type { Route } from '@/api/route';

export const endpointRoutes: Route[] = [];
