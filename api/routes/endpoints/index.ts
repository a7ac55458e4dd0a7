import type { Route } from '@/api/route';
import { actionRoutes } from './actions';
import { secretRoutes } from './secrets';
import { settingRoutes } from './settings';

export const endpointRoutes: Route[] = [...settingRoutes, ...secretRoutes, ...actionRoutes];
