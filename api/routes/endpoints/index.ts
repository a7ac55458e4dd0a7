import { actionRoutes } from './actions';
import { backlogRoute } from './backlog';
import { credentialRoutes } from './credentials';
import { secretRoutes } from './secrets';
import { settingRoutes } from './settings';
import { shapingRoutes } from './shaping';

export const endpointRoutes = [
  ...settingRoutes,
  ...secretRoutes,
  ...shapingRoutes,
  ...credentialRoutes,
  ...actionRoutes,
  backlogRoute,
];
