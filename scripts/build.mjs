// Builds the parts that are named, or all: node scripts/build.mjs [client] [command] [portal] [teslim-client]
import { build } from 'esbuild';
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';

function run(script, args, env) {
  // Standard output is left alone, because `npm pack --json` shares it.
  const { status } = spawnSync(process.execPath, [script, ...args], {
    stdio: ['ignore', 2, 2],
    env: { ...process.env, ...env },
  });
  if (status !== 0) process.exit(status ?? 1);
}

const PARTS = {
  client() {
    // Generating needs no schema engine, but Prisma downloads one unless this names a file that exists.
    const env = { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };
    run('node_modules/prisma/build/index.js', ['generate', '--no-hints'], env);
  },
  async command() {
    rmSync('dist', { recursive: true, force: true });
    await build({
      entryPoints: {
        teslim: 'cli/teslim.ts',
        testing: 'testing/index.ts',
        'judge-thread': 'lib/engine/publish/validation/judge-thread.ts',
        'openapi-thread': 'lib/event-types/openapi/openapi-thread.ts',
      },
      outdir: 'dist',
      bundle: true,
      // `teslim send` then loads neither Prisma nor Next.
      splitting: true,
      packages: 'external',
      platform: 'node',
      format: 'esm',
      target: 'node20.19',
      logLevel: 'warning',
    });
    copyFileSync('lib/engine/send/scripts/script-thread.mjs', 'dist/script-thread.mjs');
    const { declarationOf } = await import('./declarations.mjs');
    mkdirSync('dist/types');
    for (const name of ['index', 'receiver'])
      writeFileSync(`dist/types/${name}.d.ts`, declarationOf(`testing/${name}.ts`));
  },
  portal() {
    run('node_modules/next/dist/bin/next', ['build'], { NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: 'production' });
  },
  'teslim-client'() {
    run('node_modules/tsx/dist/cli.mjs', ['scripts/client-package/build.ts']);
  },
};

process.chdir(`${import.meta.dirname}/..`);
const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : Object.keys(PARTS)) {
  if (!Object.hasOwn(PARTS, name)) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}; ${name} is none.`);
  await PARTS[name]();
}
