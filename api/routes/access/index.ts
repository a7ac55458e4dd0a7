import { adminAccessRoutes } from './admin';
import { invitationRoutes } from './invitations';
import { keyRoutes } from './keys';
import { meRoutes } from './me';
import { memberRoutes } from './members';
import { portalLinkRoutes } from './portal-links';
import { signingInRoutes } from './signing-in';
import { userRoutes } from './users';

export const accessRoutes = [
  ...portalLinkRoutes,
  ...keyRoutes,
  ...memberRoutes,
  ...invitationRoutes,
  ...userRoutes,
  ...meRoutes,
  ...signingInRoutes,
  ...adminAccessRoutes,
];
