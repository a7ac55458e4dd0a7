import { FairLimiter } from '@/lib/base/fair-limiter';

const LONGEST_TURN_MS = 100;

/**
 * Lets the nodes' shared statements of one kind go one at a time. The coordinator spends milliseconds on each, however few
 * rows it has, so side by side every added node would make them smaller and a delivery dearer.
 */
export class NodeTurns {
  private readonly turns = new FairLimiter(1);

  /** Work that is slow, or calls `endTurn`, goes on beside the other nodes'. */
  run<Result>(node: number, work: (endTurn: () => void) => Promise<Result>): Promise<Result> {
    return this.turns.run(String(node), (lighten) => {
      const endTurn = (): void => lighten(0);
      const overdue = setTimeout(endTurn, LONGEST_TURN_MS);
      return work(endTurn).finally(() => clearTimeout(overdue));
    });
  }
}
