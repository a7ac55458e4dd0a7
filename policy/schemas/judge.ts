import { pointerSegments } from '@hyperjump/json-pointer';
import addFormats from 'ajv-formats';
import { Ajv2020, type ErrorObject, type ValidateFunction } from 'ajv/dist/2020.js';
import { Decimal, type Fields, isFields, type Json, readExactly } from '@/policy/payload-filter/exact-json';
import { shorten } from '@/policy/shorten';
import type { Breach } from './breach';
import { Bundler, OWN_DEFINITIONS, withDefinitions } from './bundle';
import { regExpOf } from './dialects';
import { References, writeExactly } from './document';
import { addExactKeywords, StandIns } from './exact-keywords';

const COUNT = /^(min|max)(Length|Items|Properties|Contains)$/;
const CHOICES = ['anyOf', 'oneOf'];

function stepsOf({ instancePath, params }: ErrorObject): string[] {
  const name: unknown =
    params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty ?? params.propertyName;
  return [...pointerSegments(instancePath), ...(typeof name === 'string' ? [name] : [])];
}

/** Under `anyOf` or `oneOf` each branch has an error. The one that got furthest, and not just to a tag, is most likely meant. */
function likeliest(errors: ErrorObject[]): ErrorObject {
  // These are about all items or branches together, so no one of them is at fault.
  const last = errors.at(-1);
  if (last && (last.keyword === 'contains' || last.params.passingSchemas)) return last;
  const rankOf = (error: ErrorObject): number =>
    3 * stepsOf(error).length -
    (CHOICES.includes(error.keyword) ? 2 : ['const', 'enum'].includes(error.keyword) ? 1 : 0);
  const possible = errors.filter(({ keyword, schema }) => keyword !== 'type' || schema !== 'null');
  return (possible.length > 0 ? possible : errors).reduce((best, error) =>
    rankOf(error) > rankOf(best) ? error : best,
  );
}

function pathTo(text: string, value: Json): string[] | undefined {
  if (value === text) return [];
  for (const [key, member] of Array.isArray(value) || isFields(value) ? Object.entries(value) : []) {
    const rest = key === text ? [] : pathTo(text, member);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

/** Checks payloads against one schema. Nothing here bounds the time that takes: its caller must. */
export class Judge {
  private readonly validate: ValidateFunction;
  private readonly standIns = new StandIns();
  private readonly fieldNames = new Set<string>();
  private payload: Json = null;
  /** The text that a pattern is being tried on. */
  private matching: string | null = null;

  constructor(schema: string) {
    const regExp = (pattern: string): Pick<RegExp, 'test'> & { toString(): string } => {
      const expression = regExpOf(pattern);
      const test = (text: string): boolean => {
        const found = expression.test((this.matching = text));
        this.matching = null;
        return found;
      };
      // Ajv tells patterns apart by their text.
      return { test, toString: () => pattern };
    };
    const ajv = new Ajv2020({
      strict: false,
      logger: false,
      meta: false,
      validateSchema: false,
      inlineRefs: false,
      messages: false,
      verbose: true,
      code: { optimize: false, regExp: Object.assign(regExp, { code: '' }) },
    });
    addFormats(ajv, { keywords: false });
    addExactKeywords(ajv, this.standIns);

    // Ajv has meanings of its own for `id` and `$async`, and looks for an `$id` under any word that it does not know.
    const counts = (keyword: string): boolean => Object.hasOwn(ajv.RULES.all, keyword) && keyword !== 'id';
    const edit = (keywords: Fields): Fields => {
      for (const name of [...Object.keys(keywords.properties ?? {}), ...((keywords.required ?? []) as string[])])
        this.fieldNames.add(name);
      const kept = Object.entries(keywords).filter(([keyword]) => counts(keyword));
      return Object.fromEntries(
        kept.map(([keyword, value]) => [
          keyword,
          COUNT.test(keyword) && value instanceof Decimal ? Number(value.literal) : value,
        ]),
      );
    };
    const references = new References({ value: readExactly(schema), at: '' });
    const bundler = new Bundler(references, { prefix: OWN_DEFINITIONS, edit });
    this.validate = ajv.compile(withDefinitions(bundler.bundle(references.root)));
  }

  /** Null if the payload fits. */
  check(payload: string): Breach | null {
    this.matching = null;
    this.payload = readExactly(payload);
    const fits = this.validate(this.standIns.show(this.payload));
    return this.end(fits ? null : this.breachOf(likeliest(this.validate.errors ?? [])));
  }

  /** A thread keeps many judges, so none may keep its last payload. */
  private end<Verdict>(verdict: Verdict): Verdict {
    this.payload = this.matching = this.validate.errors = null;
    this.standIns.show(null);
    return verdict;
  }

  private breachOf(error: ErrorObject): Breach {
    const { keyword, params, schema } = error;
    const place = this.placeOf(stepsOf(error));
    if ('missingProperty' in params) return { reason: 'payload-lacks-field', ...place };
    if (/^(additionalProperties|unevaluatedProperties|false schema)$/.test(keyword))
      return { reason: 'payload-extra-field', ...place };
    return {
      reason: 'payload-breaks-rule',
      ...place,
      rule: shorten(`"${keyword}": ${writeExactly(schema as Json)}`, 200),
    };
  }

  /** For a check that was cut short. It names the field if a pattern was at work on one. */
  unfinished(): Breach {
    const steps = this.matching === null ? [] : (pathTo(this.matching, this.payload) ?? []);
    return this.end({ reason: 'payload-check-too-slow', ...this.placeOf(steps) });
  }

  private placeOf(steps: string[]): Pick<Breach, 'path' | 'general'> {
    const place: Pick<Breach, 'path' | 'general'> = { path: [], general: [] };
    let value: Json | undefined = this.payload;
    for (const step of steps) {
      const isItem = Array.isArray(value);
      place.path.push(isItem ? Number(step) : shorten(step, 100));
      place.general.push(!isItem && this.fieldNames.has(step) ? step : '*');
      value = (value as Fields | undefined)?.[step];
    }
    return place;
  }
}
