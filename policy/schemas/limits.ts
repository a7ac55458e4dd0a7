export const VALIDATIONS = ['off', 'warn', 'reject'] as const;
export type Validation = (typeof VALIDATIONS)[number];

const MIB = 1024 * 1024;

export const MAX_DESCRIPTION_LENGTH = 4096;
export const MAX_GROUP_LENGTH = 256;
export const MAX_SCHEMA_BYTES = MIB;

export const MAX_SPEC_BYTES = 16 * MIB;
export const MAX_SPEC_DEPTH = 128;
export const MAX_IMPORTED_TYPES = 5000;
/** Of all that one document makes, since each type holds its own copy of what it refers to. */
export const MAX_IMPORTED_BYTES = 64 * MIB;

/** A check starts on the quick thread, unless its payload is large, and starts again on the slow one if it runs over. */
export type CheckThread = 'quick' | 'slow';
export const MOST_QUICK_LENGTH = 64 * 1024;
export const COMPILE_MS: Record<CheckThread, number> = { quick: 250, slow: 10_000 };

// Some ten times what reading takes at its slowest, for slower machines and schemas that look at a value often.
const readingMs = (length: number): number => Math.ceil((length / MIB) * 4000);

/** In processor time, as is `COMPILE_MS`. */
export const checkLimitMs = (thread: CheckThread, length: number): number =>
  thread === 'quick' ? 50 : 1000 + readingMs(length);

/** How long a check may wait for its turn, where those of its own batch have `length` together. */
export const waitLimitMs = (length: number): number => 5000 + readingMs(length);

/** Of each kind: those about a schema, and those about a type that the catalog lacks. */
export const MAX_WARNINGS = 200;
