import { compileFilter, type Test } from './compile';
import { type Json, readExactly } from './exact-json';

// Compiling costs more than matching, and every publish meets the same few filters.
const KEPT = 2000;
const compiled = new Map<string, Test | null>();

function testOf(filter: string): Test | null {
  let test = compiled.get(filter);
  if (test === undefined) {
    if (compiled.size >= KEPT) compiled.clear();
    compiled.set(filter, (test = compileFilter(filter)));
  }
  return test;
}

/** A payload's text, which is read when the first filter asks, and then serves every other. */
export class FilteredPayload {
  private value: Json | undefined;

  constructor(private readonly text: string) {}

  /** `filter` is one that was accepted on saving. */
  matches(filter: string): boolean {
    if (this.value === undefined) this.value = readExactly(this.text);
    return testOf(filter)?.(this.value) ?? true;
  }
}
