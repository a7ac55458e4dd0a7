import { expect } from 'vitest';

/**
 * Makes an endpoint's receiver one whose `workers` each take `workMs` of the world's clock, while other requests queue.
 * `pass` moves that clock from answer to answer.
 */
export function slowReceiver(world, endpoint, { workers = Infinity, workMs }) {
  const open = [];
  endpoint.answerWith(({ response }) => {
    const startsAt = open.length < workers ? world.clock.now() : open.at(-workers).doneAt;
    open.push({ response, doneAt: startsAt + workMs });
    return 'hang';
  });

  function allHaveArrived() {
    const [lane] = world.workers.flatMap(({ lanes }) => lanes.lanes.get(endpoint.id) ?? []);
    return lane ? lane.state.is === 'waiting' && lane.state.out === open.length : open.length === 0;
  }

  async function pass(ms = Infinity) {
    const until = world.clock.now() + ms;
    await expect.poll(() => open.length).toBeGreaterThan(0);
    for (;;) {
      await expect.poll(allHaveArrived, { interval: 2 }).toBe(true);
      if (open.length === 0 || open[0].doneAt > until) return;
      world.clock.moveTo(open[0].doneAt);
      while (open[0]?.doneAt <= world.clock.now()) open.shift().response.end();
    }
  }

  return { open, pass };
}
