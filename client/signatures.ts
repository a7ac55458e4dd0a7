// All that client/ takes from the API. In `teslim-client` these types are written out, by scripts/client-package.
import type { ApiRoute } from '@/api/app';

export type { ApplicationOut } from '@/api/schemas/application';
export type { EndpointOut } from '@/api/schemas/endpoint';
export type { ErrorOut, ValidationErrorOut } from '@/api/schemas/error';
export type { MessageOut } from '@/api/schemas/message';

export type Signatures = { [Each in NonNullable<ApiRoute['signature']> as Each['call']]: Each };
