import type { Signatures } from './signatures';

/** A method and a path as the OpenAPI document spells it, such as `GET /app/{app_id}`. */
export type Call = keyof Signatures;

export type AnswerOf<Name extends Call> = Signatures[Name]['answer'];
export type BodyOf<Name extends Call> = Signatures[Name]['body'];

export type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;

/** Null and empty text are left out, and a list is joined with commas. */
export type QueryValue = string | number | boolean | readonly string[] | null | undefined;

// On the wire every value is text. Only a choice among words says more than that.
export type QueryOf<Name extends Call, Query = Signatures[Name]['query']> = {
  [Key in keyof Query]?: string extends Query[Key] ? QueryValue : Query[Key] | '' | null;
};

type Params<Name extends Call> = [ParamNames<Name>] extends [never]
  ? { params?: object }
  : { params: Record<ParamNames<Name>, string> };

type Body<Name extends Call> =
  undefined extends BodyOf<Name>
    ? { body?: never }
    : object extends BodyOf<Name>
      ? { body?: BodyOf<Name> }
      : { body: BodyOf<Name> };

export type RequestOf<Name extends Call> = Params<Name> &
  Body<Name> & { query?: keyof QueryOf<Name> extends never ? never : QueryOf<Name> };

/** The arguments after a call's name. They may be left out where nothing in them is required. */
export type Arguments<Options> = object extends Options ? [options?: Options] : [options: Options];
