import { z } from 'zod';

type Schema = z.core.$ZodType;

const accepts = (schema: Schema, value: unknown): boolean => z.safeParse(schema, value).success;

function dropFromFields(shape: z.core.$ZodShape, value: object): object {
  const kept = Object.entries(value).flatMap(([name, member]): [string, unknown][] => {
    const field = Object.hasOwn(shape, name) ? shape[name] : undefined;
    if (!field) return [[name, member]];
    if (member === null && !accepts(field, null) && accepts(field, undefined)) return [];
    return [[name, dropNulls(field, member)]];
  });
  return Object.fromEntries(kept);
}

/** `value` without each null that stands, at any depth, for an optional field to which `schema` gives null no meaning. */
export function dropNulls(schema: Schema, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return dropNulls(def.innerType, value);
  if (def.type === 'pipe') return dropNulls(def.out, dropNulls(def.in, value));
  if (def.type === 'union') return def.options.reduce<unknown>((left, option) => dropNulls(option, left), value);
  if (Array.isArray(value)) return def.type === 'array' ? value.map((item) => dropNulls(def.element, item)) : value;
  if (def.type === 'object') return dropFromFields(def.shape, value);
  if (def.type !== 'record') return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, dropNulls(def.valueType, member)]));
}
