// Installs and builds what is missing or stale. It runs on a fresh clone, so it imports only Node.
// With arguments, it builds only the parts that they name.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import '../cli/check-node.mjs';

const STAMPS = 'node_modules/.teslim';
const SHARED = ['package-lock.json', 'tsconfig.json', 'scripts/build.mjs'];

const PARTS = {
  client: { output: 'lib/base/db/generated/client.ts', sources: [...SHARED, 'prisma/schema'] },
  command: {
    output: 'dist/teslim.js',
    sources: [
      ...SHARED,
      'scripts/declarations.mjs',
      'cli',
      'testing',
      'api',
      'worker',
      'lib',
      'policy',
      'client',
      'text',
    ],
  },
  portal: {
    output: '.next/BUILD_ID',
    sources: [...SHARED, 'app', 'components', 'policy', 'client', 'text', 'next.config.mjs', 'postcss.config.mjs'],
  },
  'teslim-client': {
    output: 'packages/teslim-client/dist/esm/index.js',
    sources: [...SHARED, 'scripts/declarations.mjs', 'scripts/client-package', 'client', 'api', 'lib', 'policy'],
  },
};

function hashOf(sources) {
  const hash = createHash('sha256');
  const add = (path) => {
    if (statSync(path).isDirectory()) for (const name of readdirSync(path).sort()) add(join(path, name));
    else hash.update(`${path}\0`).update(readFileSync(path));
  };
  sources.forEach(add);
  return hash.digest('hex');
}

function run(command, args) {
  const { status } = spawnSync(command, args, {
    stdio: ['ignore', 2, 2],
    shell: command === 'npm' && process.platform === 'win32',
  });
  if (status !== 0) process.exit(status ?? 1);
}

function refresh(name, { output, sources }, make) {
  const stamp = join(STAMPS, name);
  const hash = hashOf(sources);
  if (existsSync(output) && existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return;
  rmSync(stamp, { force: true });
  make();
  mkdirSync(STAMPS, { recursive: true });
  writeFileSync(stamp, hash);
}

process.chdir(`${import.meta.dirname}/..`);
refresh('packages', { output: 'node_modules/esbuild', sources: ['package-lock.json'] }, () => {
  // `npm install` runs this script last, with everything in place.
  if (process.env.npm_lifecycle_event === 'prepare' && existsSync('node_modules/esbuild')) return;
  console.error('Installing packages…');
  // Without scripts, or npm would enter this one again.
  run('npm', [
    'ci',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
    '--global=false',
    '--dry-run=false',
  ]);
});

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : Object.keys(PARTS)) {
  refresh(name, PARTS[name], () => {
    console.error(`Building the ${name}…`);
    run(process.execPath, ['scripts/build.mjs', name]);
  });
}
