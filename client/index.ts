// The package `teslim-client`.
export { ApiError, type Cause } from './api-error';
export type { AnyEvents, Message, Published, SqlMessage } from './message';
export type { EventsOf } from './events-of';
export { publishIn, type Transaction } from './publish-in';
export { CheckedJson as RawJson } from './raw-json';
export type { AnswerOf, BodyOf, Call, QueryOf } from './routes';
export type * from './signatures';
export { Teslim } from './teslim';
export type { CallOptions, TeslimOptions } from './transport';
