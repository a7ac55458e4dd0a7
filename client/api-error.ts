import type { ErrorOut, ValidationErrorOut } from './signatures';

/** One cause of a refusal. `field` is where it lies in the body, the query or the path, and is empty for the whole call. */
export type Cause = {
  reason: string;
  params: Record<string, string | number>;
  field: (string | number)[];
  text: string;
};

const BRAND = Symbol.for('teslim.ApiError');

/** Teslim refused a call or failed. Without a `status`, no answer came, and the call may have been carried out all the same. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly status: number | null,
    readonly causes: Cause[],
    /** The error's own fields, such as the `iterator` of an `iterator_expired`. */
    readonly answer: Partial<ErrorOut> = {},
    options?: ErrorOptions,
  ) {
    super(
      causes
        .map(({ field, text }) => (status === 422 && field.length > 0 ? `${field.join('.')}: ${text}` : text))
        .join(' '),
      options,
    );
  }

  /** @internal */
  get [BRAND](): true {
    return true;
  }

  /**
   * The client that threw it may be of another copy of the package.
   * @internal
   */
  static override [Symbol.hasInstance](value: unknown): value is ApiError {
    return typeof value === 'object' && value !== null && BRAND in value;
  }

  /** A name for the first cause, such as `no-application`, which does not change with its wording. */
  get reason(): string | undefined {
    return this.causes[0]?.reason;
  }

  /** No answer, or a fault of the server's: asking again may help. */
  get passing(): boolean {
    return this.status === null || this.status >= 500;
  }
}

/** @internal */
export function noAnswer(cause: unknown): ApiError {
  return new ApiError(
    null,
    [{ reason: 'no-answer', params: {}, field: [], text: 'Teslim did not answer.' }],
    {},
    { cause },
  );
}

/** @internal */
export function errorOf(status: number, text: string): ApiError {
  let answer: Partial<ErrorOut> | ValidationErrorOut | null = null;
  try {
    answer = JSON.parse(text) as typeof answer;
  } catch {
    // A proxy in front may answer with a page of its own.
  }
  return errorFrom(status, answer ?? {});
}

function errorFrom(status: number, answer: Partial<ErrorOut> | ValidationErrorOut): ApiError {
  if (Array.isArray(answer.detail)) {
    const causes = answer.detail.map(({ loc, msg, reason, params }) => ({
      reason,
      params,
      field: loc.slice(1),
      text: msg,
    }));
    return new ApiError(status, causes);
  }
  const refusal = answer as Partial<ErrorOut>;
  const {
    reason = 'foreign-answer',
    params = { status },
    loc = [],
    detail = `The answer was ${status}, and not Teslim's.`,
  } = refusal;
  return new ApiError(status, [{ reason, params, field: loc.slice(1), text: detail }], refusal);
}
