/** A priority queue of the whole numbers below `size`, from which any member can be removed in logarithmic time. */
export class Heap {
  private readonly members: Int32Array;
  /** Where each member stands, plus one. Zero means that it is absent. */
  private readonly places: Int32Array;
  private length = 0;

  /** What `precedes` says of a member must not change while it is in the heap. */
  constructor(
    size: number,
    private readonly precedes: (a: number, b: number) => boolean,
  ) {
    this.members = new Int32Array(size);
    this.places = new Int32Array(size);
  }

  first(): number | undefined {
    return this.length > 0 ? this.members[0] : undefined;
  }

  add(member: number): void {
    this.settle(member, this.length++);
  }

  remove(member: number): void {
    const place = (this.places[member] ?? 0) - 1;
    if (place < 0) return;
    this.places[member] = 0;
    const last = this.at(--this.length);
    if (last !== member) this.settle(last, place);
  }

  private settle(member: number, from: number): void {
    let place = from;
    while (place > 0) {
      const parent = (place - 1) >> 1;
      if (!this.precedes(member, this.at(parent))) break;
      this.put(this.at(parent), place);
      place = parent;
    }
    for (let child = 2 * place + 1; child < this.length; child = 2 * place + 1) {
      if (child + 1 < this.length && this.precedes(this.at(child + 1), this.at(child))) child++;
      if (!this.precedes(this.at(child), member)) break;
      this.put(this.at(child), place);
      place = child;
    }
    this.put(member, place);
  }

  private at(place: number): number {
    return this.members[place] ?? 0;
  }

  private put(member: number, place: number): void {
    this.members[place] = member;
    this.places[member] = place + 1;
  }
}
