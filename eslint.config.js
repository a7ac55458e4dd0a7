import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

const FOLDERS = ['policy', 'lib', 'worker', 'api', 'cli', 'components', 'app', 'test', 'bench', 'chaos', 'scripts'];

/** Imports run one way. */
const MAY_IMPORT = {
  policy: [],
  lib: ['policy'],
  worker: ['lib', 'policy'],
  api: ['lib', 'policy'],
  cli: ['api', 'worker', 'lib', 'policy'],
  components: ['policy'],
  app: ['components', 'policy'],
};

function importRule([folder, allowed]) {
  const portal = folder === 'app' || folder === 'components';
  const barred = FOLDERS.filter(
    (other) => other !== folder && !allowed.includes(other) && !(portal && other === 'api'),
  );
  const patterns = [
    {
      regex: `^(@|[./]*\\.\\.)/(${barred.join('|')})/`,
      message: `${folder}/ may import: ${allowed.join(', ') || 'nothing'}.`,
    },
    portal && { regex: '^@/api/', allowTypeImports: true, message: 'The portal takes only types from the API.' },
    folder === 'policy' && { regex: '^node:', message: 'policy/ runs in the browser too.' },
  ];
  return {
    files: [`${folder}/**`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: patterns.filter(Boolean) }] },
  };
}

export default defineConfig(
  globalIgnores(['dist', '.next', '.teslim*', 'lib/db/generated', 'next-env.d.ts']),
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
    ignores: ['lib/clock.ts'],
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
  Object.entries(MAY_IMPORT).map(importRule),
);
