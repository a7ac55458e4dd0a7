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
export const CHECK_LIMITS = {
  quick: { compileMs: 250, checkMs: 50 },
  slow: { compileMs: 10_000, checkMs: 1000 },
};
export type CheckThread = keyof typeof CHECK_LIMITS;
export const MOST_QUICK_LENGTH = 64 * 1024;
export const MOST_CHECK_WAIT_MS = 5000;

/** Of each kind: those about a schema, and those about a type that the catalog lacks. */
export const MAX_WARNINGS = 200;
