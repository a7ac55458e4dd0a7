import { readFileSync } from 'node:fs';
import ts from 'typescript';

/**
 * A source file's types, from its own annotations alone, which takes no time and cannot reach into another file.
 * @param {string} path
 * @returns {string}
 */
export function declarationOf(path) {
  const { outputText, diagnostics = [] } = ts.transpileDeclaration(readFileSync(path, 'utf8'), {
    fileName: path,
    reportDiagnostics: true,
    compilerOptions: { stripInternal: true, strict: true },
  });
  for (const { messageText } of diagnostics)
    throw new Error(`${path}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`);
  // Node's way of resolving wants the extension.
  return outputText.replace(/(from '\.\/[\w-]+)'/g, "$1.js'");
}
