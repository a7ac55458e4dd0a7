import { stringify } from 'csv-stringify/sync';
import type { Page } from '@/lib/base/db/paging';
import { Download } from './download';
import { type AuditEntryOut, EXPORT_TYPES, type ExportFormat } from './schemas/audit';

const COLUMNS = [
  ...['id', 'at', 'actor.kind', 'actor.id', 'actor.name', 'actor.sessionId'],
  ...['ip', 'action', 'appId', 'appName', 'targetId', 'changes'],
];

const WRITERS: Record<ExportFormat, (entries: AuditEntryOut[], first: boolean) => string> = {
  // Without the byte-order mark, Excel reads UTF-8 as the system's code page.
  csv: (entries, first) =>
    stringify(entries, {
      columns: COLUMNS,
      header: first,
      bom: first,
      quoted: true,
      escape_formulas: true,
      record_delimiter: 'windows',
    }),
  jsonl: (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''),
};

/** A file of the `first` page and all that follow it. One page at a time is in memory. */
export function exportEntries(
  prefix: string,
  format: ExportFormat,
  first: Page<AuditEntryOut>,
  readOn: (iterator: string) => Promise<Page<AuditEntryOut>>,
): Download {
  async function* text(): AsyncGenerator<string> {
    let page = first;
    yield WRITERS[format](page.data, true);
    while (!page.done && page.iterator) {
      page = await readOn(page.iterator);
      yield WRITERS[format](page.data, false);
    }
  }
  return new Download(`${prefix.toLowerCase()}-audit.${format}`, EXPORT_TYPES[format], text());
}
