import { CsvError, type Info, parse } from 'csv-parse/sync';
import { CommandError } from '@/lib/base/errors';
import { fold } from '@/policy/fold';
import type { Remark, Source, SourceApplication } from './source';

const COLUMNS = ['application', 'url', 'name', 'secret', 'event_types', 'description', 'disabled'] as const;
type Column = (typeof COLUMNS)[number];

type Row = { line: number; cells: string[] };

// Without one of these, a receiver gets a new secret, or messages that it did not get before.
const TELLING: Column[] = ['secret', 'event_types', 'disabled'];

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN_LINES = 50;

// A spreadsheet saves a boolean in the language of its menus, and PostgreSQL as one letter.
const YES = ['true', 't', 'yes', 'y', '1', 'doğru', 'evet'].map(fold);
const NO = ['', 'false', 'f', 'no', 'n', '0', 'yanlış', 'hayır'].map(fold);

// With the brackets and quotes of an array, as a database exports one.
const BETWEEN_TYPES = /[\s,;|[\]{}"]+/;

// What MySQL's and PostgreSQL's tools write for no value.
const NULLS = ['NULL', '\\N'];

// Each is a valid name, so as a filter it would quietly keep every message from the endpoint.
const NOT_A_TYPE = /^(all|any|everything|none|null|-+|tümü|hepsi|yok)$/iu;

const lettersOf = (text: string): string => fold(text).replace(/[^\p{L}\p{N}]/gu, '');

const columnOf = (title: string): Column | undefined => COLUMNS.find((name) => lettersOf(name) === lettersOf(title));

const invalid = (message: string): CommandError => new CommandError('invalid', message);

/** The header is the first line that names both required columns, so a title or a `sep=` line above it is passed over. */
function findHeader(file: string, text: string): { above: number; delimiter: string } {
  const lines = text.split('\n', HEADER_WITHIN_LINES);
  for (const [above, line] of lines.entries()) {
    for (const delimiter of DELIMITERS) {
      const columns = line.split(delimiter, 100).map(columnOf);
      if (!columns.includes('application') || !columns.includes('url')) continue;
      const isRow = (earlier: string): boolean =>
        /^[\s"]*https?:/i.test(earlier.split(delimiter)[columns.indexOf('url')] ?? '');
      const stray = lines.slice(0, above).findIndex(isRow);
      if (stray >= 0)
        throw invalid(`${file} has an endpoint on line ${stray + 1}, above its header on line ${above + 1}.`);
      return { above, delimiter };
    }
  }
  throw invalid(`${file} has no header. One of its first lines must name the columns "application" and "url".`);
}

/** The rows that are not empty, from the header on, each with the line that it starts on. */
function readRows(file: string, given: string): Row[] {
  const text = given.replace(/\r\n?/g, '\n');
  const { above, delimiter } = findHeader(file, text);
  const rows: Row[] = [];
  let line = above + 1;
  try {
    parse(text.split('\n').slice(above).join('\n'), {
      delimiter,
      trim: true,
      relax_column_count: true,
      relax_quotes: true,
      on_record(record: string[], { lines }: Info) {
        const cells = record.map((cell) => (NULLS.includes(cell.trim()) ? '' : cell.trim()));
        if (cells.some(Boolean)) rows.push({ line, cells });
        line = above + lines + 1;
        return null;
      },
    });
  } catch (error) {
    // Its own message quotes the cell, which may be a secret.
    if (!(error instanceof CsvError)) throw error;
    throw invalid(`${file}, line ${line}: a cell that starts with a quotation mark does not end with one.`);
  }
  return rows;
}

/** An unknown column is passed over only if it cannot be one of `TELLING` under another title. */
function readHeader(file: string, { line, cells: titles }: Row): { columns: (Column | undefined)[]; notes: Remark[] } {
  const columns = titles.map(columnOf);
  const unknown = titles.flatMap((title, place) => (title && !columns[place] ? `"${title}"` : [])).join(', ');
  const missing = TELLING.filter((column) => !columns.includes(column)).join(', ');
  if (unknown && missing)
    throw invalid(
      `${file} has unknown columns (${unknown}), and lacks ${missing}. Rename or remove them, or add what it lacks.`,
    );
  const twice = columns.find((column, place) => column && columns.indexOf(column) < place);
  if (twice) throw invalid(`${file} has the column "${twice}" twice.`);
  return { columns, notes: unknown ? [{ where: `Line ${line}`, text: `Not imported: the columns ${unknown}.` }] : [] };
}

export function readCsv(file: string, text: string): Source {
  const [header, ...rows] = readRows(file, text);
  if (!header || rows.length === 0) throw invalid(`${file} has no rows below its header.`);
  const { columns, notes } = readHeader(file, header);
  const applications = new Map<string, SourceApplication & { namedAt?: number }>();
  const problems: Source['problems'] = [];

  /** Adds the row to its application, or says why not. */
  function take(where: string, line: number, cells: string[]): string | undefined {
    const cell = (column: Column): string => cells[columns.indexOf(column)] ?? '';
    const [uid, name, disabled] = [cell('application'), cell('name'), fold(cell('disabled'))];
    const stray = cells.findIndex((value, place) => value && !header?.cells[place]);
    if (stray >= 0)
      return `Column ${stray + 1} has a value and no title. Put quotes around a cell that holds the separator.`;
    if (!uid || !cell('url')) return `${uid ? 'url' : 'application'}: must not be empty`;
    if (!YES.includes(disabled) && !NO.includes(disabled)) return 'disabled: must be true, false or empty';
    const filterTypes = cell('event_types').split(BETWEEN_TYPES).filter(Boolean);
    const vague = filterTypes.find((type) => NOT_A_TYPE.test(type));
    if (vague) return `event_types: "${vague}" would be taken for a type's name. Leave the cell empty for all types.`;

    const key = fold(uid).replace(/\.$/, '');
    const app = applications.get(key) ?? { where, fields: { uid, name: uid }, endpoints: [] };
    if (app.fields.uid !== uid)
      return `application: is spelt almost as on ${app.where.toLowerCase()}, and would be another one`;
    if (name && app.namedAt && name !== app.fields.name)
      return `name: is the application's, and line ${app.namedAt} gives it another`;
    if (name) [app.fields.name, app.namedAt] = [name, app.namedAt ?? line];
    const fields = {
      url: cell('url'),
      secret: cell('secret') || undefined,
      filterTypes,
      description: cell('description'),
      disabled: YES.includes(disabled),
    };
    applications.set(key, app);
    app.endpoints.push({ where, fields });
  }

  for (const { line, cells } of rows) {
    const where = `Line ${line}`;
    const problem = take(where, line, cells);
    if (problem) problems.push({ where, text: problem });
  }
  const fieldNames = { uid: 'application', filterTypes: 'event_types' };
  return { eventTypes: [], applications: [...applications.values()], problems, notes, fieldNames };
}
