import { actionRoutes } from './actions';
import { backlogRoute } from './backlog';
import { secretRoutes } from './secrets';
import { settingRoutes } from './settings';

export const endpointRoutes = [...settingRoutes, ...secretRoutes, ...actionRoutes, backlogRoute];
