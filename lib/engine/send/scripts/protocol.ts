import type { ScriptFault } from '@/policy/script';

// What passes between a process and its script threads.

/** `head` is the JSON of all that the handler is given but the payload. Without an input, the script is only checked. */
export type ScriptInput = { head: string; payload: string };

/** A call's `code` is a place in `codes`. */
export type Batch = { codes: string[]; calls: { code: number; input: ScriptInput | null; limitMs: number }[] };

/** `head` and `payload` are whatever the sandbox said. `payload` is null if the script left it as it was. */
export type ScriptOutput = { head: string; payload: string | null };

export type CallResult = (ScriptOutput | ScriptFault) & { tookMs: number };

export type ThreadData = {
  /** After this long, a batch is answered with the results so far. */
  batchMs: number;
  lowPriority: boolean;
  memoryBytes: number;
  mostOutputLength: number;
  /** The place in its batch of the call that is running, or -1. */
  running: Int32Array;
};

/** Its first message says where Linux counts its time, if anywhere. */
export type ThreadMessage = { timeFile: string | null } | CallResult[];
