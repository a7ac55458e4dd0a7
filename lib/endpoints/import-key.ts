import { hash } from 'node:crypto';

/** What `imported_endpoint` knows an endpoint by. Its name in the source may be a URL, and so a secret. */
export const importKeyOf = (nameInSource: string): string => hash('sha256', nameInSource, 'base64url');
