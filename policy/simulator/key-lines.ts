import type { Place } from '../order';

/** The pending messages of each ordering key, by their numbers, at a simulated endpoint that is ordered. */
export class KeyLines {
  /** Those before `at` have ended. */
  private readonly lines = new Map<string, { ids: number[]; at: number }>();
  private readonly ended: Uint8Array;

  constructor(private readonly keys: string[]) {
    this.ended = new Uint8Array(keys.length);
    for (const [id, key] of keys.entries()) {
      const line = this.lines.get(key) ?? { ids: [], at: 0 };
      this.lines.set(key, line);
      line.ids.push(id);
    }
  }

  placeOf(id: number): Place {
    const key = this.keys[id] ?? '';
    const line = this.lines.get(key);
    const firstSeq = line?.ids[line.at] ?? null;
    return { key, seq: id, firstSeq, incomplete: false, follows: firstSeq !== id };
  }

  /** Returns the message that has become the first of its line by this, which may be yet to be published. */
  end(id: number): number | undefined {
    this.ended[id] = 1;
    const line = this.lines.get(this.keys[id] ?? '');
    if (line?.ids[line.at] !== id) return undefined;
    while (this.ended[line.ids[line.at] ?? -1]) line.at++;
    return line.ids[line.at];
  }
}
