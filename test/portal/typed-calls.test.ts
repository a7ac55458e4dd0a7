import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '@/lib/base/package-root';

const HEAD = `
import { portalClient } from '@/components/data/client';
import { useList, useRead } from '@/components/data/read';
const [api, params] = [portalClient(), { app_id: 'a' }];`;

/** Each as it is right, and with one mistake. */
const CALLS = {
  path: [`useRead('/app/{app_id}/endpoint', { params })`, `useRead('/app/{app_id}/endpoints', { params })`],
  method: [`api('DELETE /app/{app_id}', { params })`, `api('POST /app/{app_id}', { params })`],
  'path parameter': [`useRead('/app/{app_id}', { params })`, `useRead('/app/{app_id}', { params: { app: 'a' } })`],
  'query parameter': [`useList('/app', { query: { limit: 5 } })`, `useList('/app', { query: { size: 5 } })`],
  'body field': [`api('POST /app', { body: { name: 'a' } })`, `api('POST /app', { body: { name: 'a', title: 'a' } })`],
  'response field': [
    `useRead('/app/{app_id}', { params }).data?.name`,
    `useRead('/app/{app_id}', { params }).data?.title`,
  ],
  "row's field": [`useList('/app').data?.rows[0]?.uid`, `useList('/app').data?.rows[0]?.slug`],
};

test('a wrong path, parameter or field does not compile', { timeout: 180_000 }, () => {
  const lines = Object.values(CALLS).flat();
  const [file, text] = [join(PACKAGE_ROOT, 'components/probe.ts'), [HEAD.replaceAll('\n', ''), ...lines].join(';\n')];
  const { config } = ts.readConfigFile(join(PACKAGE_ROOT, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent({ ...config, include: [] }, ts.sys, PACKAGE_ROOT);
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (name === file ? text : ts.sys.readFile(name));
  const program = ts.createProgram([file], options, host);
  const source = program.getSourceFile(file);

  const refused = program
    .getSemanticDiagnostics(source)
    .map(({ start }) => lines[source.getLineAndCharacterOfPosition(start).line - 1]);
  expect([...new Set(refused)]).toEqual(Object.values(CALLS).map(([, wrong]) => wrong));
});
