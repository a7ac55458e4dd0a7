import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { RawJson } from '@/client/raw-json';
import type { Page } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import { says } from '@/text/issues';
import { refusalText } from '@/text/refusals';

export type { Page };

export const MAX_PAGE_SIZE = 250;

/** A handler gives a `Date` or an `Instant`; the caller gets ISO 8601 in UTC. */
export const timeOut = z
  .union([z.date(), z.number()])
  .transform((time) => new Date(time).toISOString())
  .pipe(z.string().meta({ format: 'date-time' }));

const TIME_FORM = says('not-time');

/** Seconds may be left out, and a query turns an offset's unescaped `+` into a space. */
function tidyTime(text: string): string {
  return text
    .trim()
    .toUpperCase()
    .replace(/^(\d{4}-\d\d-\d\d) /, '$1T')
    .replace(/ (?=\d\d:\d\d$)/, '+')
    .replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00');
}

/** Tidies text before the schema judges it. The OpenAPI document still shows that schema. */
export function tidied<Value, Input extends string>(
  tidy: (text: string) => string,
  schema: z.ZodType<Value, Input>,
): z.ZodType<Value, Input> {
  return z.preprocess((value: Input) => (typeof value === 'string' ? tidy(value) : value), schema);
}

/** One of a few lower-case words, typed in any case. */
export function anyCase<Word extends string>(words: z.ZodType<Word, Word>): z.ZodType<Word, Word> {
  return tidied((text) => text.trim().toLowerCase(), words);
}

/** ISO 8601 with a zone, in a body or a query. */
export const timeIn = tidied(tidyTime, z.iso.datetime({ offset: true, error: TIME_FORM }))
  .transform((text) => new Date(text))
  .refine((time) => time.getUTCFullYear() >= 1 && time.getUTCFullYear() <= 9999, says('year-out-of-range'));

/** A handler gives stored JSON text, or null once it is erased; the caller gets it in the same bytes. */
export const payloadOut = z
  .string()
  .nullable()
  .transform((text): unknown => new RawJson(text ?? 'null'))
  .pipe(z.unknown());

/** A payload's text. The route's `bodyRules` must say where it is. */
export const payloadIn = z
  .custom<RawJson>((value) => value instanceof RawJson)
  .meta({ description: 'Any JSON value. Its bytes are kept exactly.' })
  .transform(({ text }) => text);

/** A yes or no in a query. */
export const flagIn = z.stringbool({ truthy: ['true', '1'], falsy: ['false', '0'], error: says('not-boolean') });

/** A comma-separated list in a query. One with nothing in it counts as absent. */
export function listIn<Item>(item: z.ZodType<Item, string>, most = 100): z.ZodType<Item[] | undefined, string> {
  return z
    .string()
    .transform((text) => text.split(',').flatMap((part) => part.trim() || []))
    .pipe(z.array(item).max(most))
    .transform((items) => (items.length > 0 ? items : undefined));
}

/** Svix's rule for a uid, an event type's name and an eventId. */
export const identifier = z
  .string()
  .trim()
  .regex(/^[\w.-]{1,256}$/, says('not-identifier'))
  // A URL's parser would take these out of a path.
  .refine((text) => text !== '.' && text !== '..', says('only-dots'));

/** A policy's name is kept in lower case, as the presets' are. */
export const policyName = identifier.toLowerCase();

/** Svix's rule for a channel or a tag. */
export const label = z
  .string()
  .trim()
  .regex(/^[\w.:#@/+=-]{1,128}$/, says('not-label'));

export const metadata = z
  .record(z.string(), z.string())
  .refine((pairs) => Buffer.byteLength(JSON.stringify(pairs)) <= 4096, says('metadata-too-large'));

export const throttleRate = z.int().min(1).max(65_535).nullish().describe('Requests a second');

/** The value of a field that Svix's SDKs know by two names. */
export function eitherName<Body, Name extends keyof Body & string>(body: Body, name: Name, alias: Name): Body[Name] {
  const [value, other] = [body[name], body[alias]];
  if (value != null && other != null && !isDeepStrictEqual(value, other))
    throw new Refusal('alias-differs', { name }).at(alias);
  return value ?? (other === undefined ? value : other);
}

/** A field of Svix's that Teslim cannot honour. Null asks for nothing, and passes. */
export function unsupported(reason: 'no-feature-flags' | 'no-deliver-at'): z.ZodOptional<z.ZodNull> {
  return z
    .null({ error: says(reason) })
    .optional()
    .describe(`It ${refusalText('en', reason, {})}`);
}

/** The query of every list. Extend it with the list's filters. */
export const pageQuery = z.object({
  limit: z.coerce
    .number({ error: says('not-in-range', { least: 1, most: MAX_PAGE_SIZE }) })
    .int()
    .min(1)
    .max(MAX_PAGE_SIZE)
    .default(50),
  iterator: z.string().max(1024).optional().describe('The `iterator` or `prevIterator` of another page'),
});

export const orderIn = anyCase(z.enum(['ascending', 'descending']));

type PageSchema<Item extends z.ZodType> = z.ZodObject<{
  data: z.ZodArray<Item>;
  iterator: z.ZodNullable<z.ZodString>;
  prevIterator: z.ZodNullable<z.ZodString>;
  done: z.ZodBoolean;
}>;

export function pageOut<Item extends z.ZodType>(item: Item): PageSchema<Item> {
  const iterator = z.string().nullable();
  return z.object({ data: z.array(item), iterator, prevIterator: iterator, done: z.boolean() });
}
