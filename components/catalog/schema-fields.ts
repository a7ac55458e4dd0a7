export interface SchemaField {
  /** Such as `items[].sku`. */
  path: string;
  type: string;
  required: boolean;
  description: string;
}

type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function typeOf(schema: Json): string {
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  return [schema.type]
    .flat()
    .filter((type) => typeof type === 'string')
    .join(' | ');
}

/** The fields that a JSON Schema's `properties` and `items` name, depth first. Whoever wrote it, it may hold anything. */
export function fieldsOf(schema: unknown, path = ''): SchemaField[] {
  if (!isObject(schema)) return [];
  if (!isObject(schema.properties)) return fieldsOf(schema.items, `${path}[]`);
  return Object.entries(schema.properties).flatMap(([name, property]) => {
    const known = isObject(property) ? property : {};
    const field = {
      path: path ? `${path}.${name}` : name,
      type: typeOf(known),
      required: Array.isArray(schema.required) && schema.required.includes(name),
      description: typeof known.description === 'string' ? known.description : '',
    };
    return [field, ...fieldsOf(known, field.path)];
  });
}
