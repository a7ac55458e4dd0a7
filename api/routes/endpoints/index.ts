import { actionRoutes } from './actions';
import { secretRoutes } from './secrets';
import { settingRoutes } from './settings';

export const endpointRoutes = [...settingRoutes, ...secretRoutes, ...actionRoutes];
