import { type Params, type Reason, type ReasonArguments, REASONS, refusalText } from '@/text/refusals';
import type { RefusalKind } from '@/text/refusals/wording';

/** Where in the input a cause lies, such as `['messages', 3, 'payload']`. */
export type Path = (string | number)[];

/** What a command cannot do, in one line for whoever ran it. It names the cause and holds no secret. */
export class CommandError extends Error {
  constructor(
    readonly kind: RefusalKind,
    message: string,
    public path: Path = [],
  ) {
    super(message);
  }
}

/** A request that Teslim will not carry out. Its words are in text/refusals, and its parameters hold no secret. */
export class Refusal<Code extends Reason = Reason> extends CommandError {
  readonly params: Params;

  constructor(
    readonly reason: Code,
    ...given: ReasonArguments<Code>
  ) {
    const params: Params = given[0] ?? {};
    super(REASONS[reason].kind, refusalText('en', reason, params));
    this.params = params;
  }

  at(...path: Path): this {
    this.path = path;
    return this;
  }

  /** For one that may be given again, as when a commit is tried twice. */
  copyAt(...path: Path): Refusal {
    return new Refusal<Reason>(this.reason, this.params as never).at(...path);
  }
}

/** The retention has deleted messages that a feed's reader had not yet been given, or, if none is `missed`, the database has gone back. */
export class IteratorExpired extends Refusal<'iterator-expired' | 'iterator-ahead'> {
  constructor(
    readonly missed: number,
    /** Goes on with what is left. */
    readonly iterator: string,
  ) {
    super(missed > 0 ? 'iterator-expired' : 'iterator-ahead', { missed });
  }
}

/** For a function that refuses one field for several reasons. */
export function refuserAt(path: Path): <Code extends Reason>(reason: Code, ...params: ReasonArguments<Code>) => never {
  return (reason, ...params) => {
    throw new Refusal(reason, ...params).at(...path);
  };
}

/** For `catch`: rethrows a refusal with the path that its cause has in a larger input. */
export function movedTo(pathOf: (path: Path) => Path): (error: unknown) => never {
  return (error) => {
    throw error instanceof Refusal ? error.at(...pathOf(error.path)) : error;
  };
}
