import type { EventTypeImportIn, ImportedApplication, ImportedEndpoint } from '@/api/schemas/import';

/** `where` names a thing in its source, and never by a URL, which may be a secret. */
export type Remark = { where: string; text: string };

export type SourceEndpoint = { where: string; fields: ImportedEndpoint; keyWithheld?: boolean };

export type SourceApplication = { where: string; fields: ImportedApplication; endpoints: SourceEndpoint[] };

/** All that is to be imported. It holds secrets, and so is kept only in memory. */
export type Source = {
  eventTypes: EventTypeImportIn[];
  applications: SourceApplication[];
  /** What could not be read, and is in neither list. */
  problems: Remark[];
  notes: Remark[];
  /** The source's own names for fields. */
  fieldNames?: Record<string, string>;
};
