// Builds packages/teslim-client from client/, for `import` and for `require`.
import { build } from 'esbuild';
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { ROUTE_GROUPS } from '@/api/app';
import { openApiDocument } from '@/api/openapi';
import { declarationOf } from '@/scripts/declarations.mjs';
import { type OpenApi, writeSignatures } from './write-signatures';

const PACKAGE = 'packages/teslim-client';

/** The types of client/index.ts, and of each file that they lead to. */
const types = new Map([
  ['signatures', writeSignatures(openApiDocument(ROUTE_GROUPS) as OpenApi)],
  ['index', declarationOf('client/index.ts')],
]);
const style = { ...(await resolveConfig('package.json')), parser: 'typescript' };
for (const [name, text] of types) {
  for (const [, other = ''] of text.matchAll(/from '\.\/([\w-]+)\.js'/g))
    if (!types.has(other)) types.set(other, declarationOf(`client/${other}.ts`));
  types.set(name, await format(text, style));
}

rmSync(`${PACKAGE}/dist`, { recursive: true, force: true });
for (const form of ['cjs', 'esm'] as const) {
  const outdir = `${PACKAGE}/dist/${form}`;
  await build({
    entryPoints: ['client/index.ts'],
    outdir,
    bundle: true,
    format: form,
    platform: 'node',
    target: 'es2022',
  });
  for (const [name, text] of types) writeFileSync(`${outdir}/${name}.d.ts`, text);
}
writeFileSync(`${PACKAGE}/dist/cjs/package.json`, '{ "type": "commonjs" }\n');
copyFileSync('LICENSE', `${PACKAGE}/LICENSE`);
