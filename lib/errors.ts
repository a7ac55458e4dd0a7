export type RefusalKind =
  'invalid' | 'unauthenticated' | 'forbidden' | 'not-found' | 'conflict' | 'too-large' | 'rate-limited' | 'unavailable';

/** A request that Teslim will not carry out. The message is for whoever made it: it names the cause and holds no secret. */
export class Refusal extends Error {
  constructor(
    readonly kind: RefusalKind,
    message: string,
    /** Where in the input the cause lies, such as `['messages', 3, 'payload']`. */
    readonly path: (string | number)[] = [],
  ) {
    super(message);
  }
}
