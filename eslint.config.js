import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

const FOLDERS = [
  'text',
  'client',
  'policy',
  'lib',
  'worker',
  'api',
  'cli',
  'testing',
  'components',
  'app',
  'test',
  'bench',
  'chaos',
  'scripts',
];

/** Imports run one way. */
const MAY_IMPORT = {
  text: [],
  client: [],
  policy: ['text'],
  lib: ['policy', 'client', 'text'],
  worker: ['lib', 'policy'],
  api: ['lib', 'policy', 'client', 'text'],
  cli: ['api', 'worker', 'lib', 'policy', 'client', 'text'],
  testing: ['cli', 'api', 'worker', 'lib', 'policy'],
  components: ['policy', 'client', 'text'],
  app: ['components', 'policy', 'text'],
};

/** The folders of lib/, lowest first. Each may import those before it, so the engine never imports a feature. */
const LIB = [
  'base',
  ...['engine/state', 'engine/publish', 'engine/send', 'engine/record', 'engine/lanes'],
  'upgrade',
  ...['access', 'audit', 'event-types', 'policies', 'endpoints', 'applications', 'accounts', 'alerts', 'messages'],
  ...[
    'deliveries',
    'attempts',
    'hooks',
    'recoveries',
    'retention',
    'retractions',
    'insights',
    'operational',
    'imports',
    'lab',
    'monitoring',
    'secrets',
  ],
];

function libRule(name, index) {
  const patterns = [
    {
      regex: `^@/lib/(?!context$|(${LIB.slice(0, index + 1).join('|')})/)`,
      message: `lib/${name} may import only the folders before it in eslint.config.js.`,
    },
    { regex: '^\\.\\./', message: 'Name it from the root, with @/.' },
    { regex: '^@/lib/context$', allowTypeImports: true, message: 'Take only its type.' },
  ];
  return { ...importRule(['lib', MAY_IMPORT.lib], patterns), files: [`lib/${name}/**`] };
}

function importRule([folder, allowed], more = []) {
  const takesApiTypes = ['app', 'components', 'client'].includes(folder);
  const barred = FOLDERS.filter(
    (other) => other !== folder && !allowed.includes(other) && !(takesApiTypes && other === 'api'),
  );
  const patterns = [
    ...more,
    {
      regex: `^(@|[./]*\\.\\.)/(${barred.join('|')})/`,
      message: `${folder}/ may import: ${allowed.join(', ') || 'nothing'}.`,
    },
    takesApiTypes && { regex: '^@/api/', allowTypeImports: true, message: `${folder}/ takes only types from the API.` },
    ['policy', 'client', 'text'].includes(folder) && {
      regex: '^node:',
      message: `${folder}/ runs in the browser too.`,
    },
  ];
  return {
    files: [`${folder}/**`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: patterns.filter(Boolean) }] },
  };
}

export default defineConfig(
  globalIgnores(['**/dist', '**/.next', '**/.teslim*', '**/generated', '**/next-env.d.ts']),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: {
      globals: {
        process: 'readonly',
        console: 'readonly',
        fetch: 'readonly',
        URL: 'readonly',
        AbortSignal: 'readonly',
      },
    },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: ['test/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['{lib,worker,api}/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/no-floating-promises': 'error' },
  },
  {
    files: ['{policy,lib,worker,api}/**'],
    ignores: ['lib/base/clock.ts'],
    rules: {
      'no-restricted-properties': ['error', { object: 'Date', property: 'now', message: 'Take it from the clock.' }],
    },
  },
  {
    files: ['{app,components}/**'],
    plugins: { 'react-hooks': reactHooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  // Vitest reads a fixture's needs from its first parameter, so one that has none writes `{}`.
  { files: ['test/**'], rules: { 'no-empty-pattern': 'off' } },
  Object.entries(MAY_IMPORT).map((entry) => importRule(entry)),
  LIB.map(libRule),
);
