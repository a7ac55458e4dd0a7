const COMMENT = String.raw`--.*|/\*[^]*?\*/`;
const QUOTED = String.raw`\b[eE]'(?:[^'\\]|\\[^]|'')*'|'[^']*'|"[^"]*"|(\$\w*\$)[^]*?\1`;
const STATEMENT = new RegExp(`(?:${COMMENT}|${QUOTED}|[^;])+`, 'g');

/** Citus passes a change of the schema on in the text that it came in, so each must come alone. */
export function splitStatements(sql: string): string[] {
  return (sql.match(STATEMENT) ?? []).filter((statement) => statement.trim());
}
