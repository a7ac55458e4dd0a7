/** Lets a few callers through in each turn of the event loop, in the order that they came. */
export class StartLimiter {
  private readonly waiting: (() => void)[] = [];
  private passed = 0;

  constructor(private readonly perTurn: number) {}

  /** Null if the caller may go on at once. */
  pass(): Promise<void> | null {
    if (this.passed === 0) setImmediate(() => this.turn());
    if (this.passed === this.perTurn) return new Promise((resolve) => this.waiting.push(resolve));
    this.passed++;
    return null;
  }

  private turn(): void {
    const next = this.waiting.splice(0, this.perTurn);
    this.passed = next.length;
    if (next.length > 0) setImmediate(() => this.turn());
    for (const proceed of next) proceed();
  }
}
