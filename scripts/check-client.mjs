// The part of check-package that is about teslim-client, teslim/testing and the example.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = dirname(import.meta.dirname);
const EXAMPLE = join(ROOT, 'examples/next-prisma');

/** Nothing but the client is in `dir`, so its types and its code must stand alone. `run` gives a program's output. */
export function checkClient(dir, run, { url, key }) {
  assert.deepEqual(
    readdirSync(join(dir, 'node_modules')).filter((name) => !name.startsWith('.')),
    ['teslim-client'],
  );
  const source = readFileSync(join(ROOT, 'test/client/consumer.ts'), 'utf8');
  const files = ['consumer.mts', 'consumer.cts'];
  const compile = (text) => {
    for (const file of files) writeFileSync(join(dir, file), text);
    const options = ['--strict', '--module', 'node16', '--target', 'es2022', '--skipDefaultLibCheck'];
    return run(dir, process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), ...options, ...files);
  };

  // Each of its mistakes is expected, and so would be an error if it compiled.
  compile(source);
  const calls = `for (const { main } of [await import('./consumer.mjs'), await import('./consumer.cjs')]) console.log(await main(...process.argv.slice(1)))`;
  assert.equal(
    run(dir, process.execPath, '--input-type=module', '--eval', calls, url, key),
    '2 no-application\n'.repeat(2),
  );
  assert.throws(
    () => compile(source.replace('{ id: 42 }', "{ id: '42' }")),
    ({ stdout }) => /Type 'string' is not assignable to type 'number'/.test(stdout),
    'a payload of the wrong type must not compile',
  );
}

/** Copies the example to `dir`, with `sources` in place of its links to this repository. */
export function copyExample(dir, sources) {
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: EXAMPLE,
    encoding: 'utf8',
  });
  for (const file of files.split('\0').filter(Boolean)) cpSync(join(EXAMPLE, file), join(dir, file));
  const manifest = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));
  manifest.dependencies['teslim-client'] = sources.client;
  manifest.devDependencies.teslim = sources.teslim;
  writeFileSync(join(dir, 'package.json'), JSON.stringify(manifest));
}
