import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** The package finds itself by name, so this holds for the sources and for the bundle in dist/ alike. */
export const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve('teslim/package.json'));
