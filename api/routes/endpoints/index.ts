import { actionRoutes } from './actions';
import { backlogRoute } from './backlog';
import { credentialRoutes } from './credentials';
import { secretRoutes } from './secrets';
import { settingRoutes } from './settings';

export const endpointRoutes = [...settingRoutes, ...secretRoutes, ...credentialRoutes, ...actionRoutes, backlogRoute];
