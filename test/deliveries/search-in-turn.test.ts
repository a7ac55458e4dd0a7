import { expect, onTestFinished, vi } from 'vitest';
import { searchInTurn } from '@/lib/deliveries/search-in-turn';
import { test } from '@/test/support/world';

/** Starts a batch for each application. Their reads end only with the test. */
function startHanging(...appIds) {
  vi.useFakeTimers();
  const [begun, ends] = [[], []];
  const read = (appId) => new Promise((resolve) => (begun.push(appId), ends.push(() => resolve([]))));
  const searches = appIds.map((appId) =>
    searchInTurn(
      appId,
      () => read(appId),
      async () => {},
    ),
  );
  onTestFinished(async () => {
    await vi.runAllTimersAsync();
    vi.useRealTimers();
    for (const end of ends) end();
    await Promise.all(searches);
  });
  return begun;
}

test('an application has one batch in hand, however many searches it makes, and another’s passes them', async () => {
  const begun = startHanging('greedy', 'greedy', 'greedy', 'other');
  await vi.advanceTimersByTimeAsync(99);
  expect(begun).toEqual(['greedy', 'other']);
});

test('reads that hang keep a third application’s search waiting for a moment only', async () => {
  const begun = startHanging('first', 'second', 'third');
  await vi.advanceTimersByTimeAsync(99);
  expect(begun).toEqual(['first', 'second']);
  await vi.advanceTimersByTimeAsync(1);
  expect(begun).toEqual(['first', 'second', 'third']);
});

test.for(['q', 'response_q'])('a search by %s waits for its own application’s batch alone', async (name, { world }) => {
  const [busy, other] = [
    await world.endpoint({ answers: { status: 200, body: 'needle' } }),
    await world.endpoint({ answers: { status: 200, body: 'needle' } }),
  ];
  for (const { appId } of [busy, other])
    await world.succeed('POST', `/app/${appId}/msg`, { eventType: 'a', payload: { text: 'needle' } });
  await world.settle();
  const search = async ({ appId }) => (await world.succeed('GET', `/app/${appId}/delivery?${name}=needle`)).data.length;

  let endBatch;
  const ended = new Promise<void>((resolve) => (endBatch = resolve));
  onTestFinished(endBatch);
  void searchInTurn(
    busy.appId,
    async () => [],
    () => ended,
  );
  const answered = vi.fn();
  const waiting = search(busy).then(answered);
  for (let times = 0; times < 3; times++) expect(await search(other)).toBe(1);
  expect(answered).not.toHaveBeenCalled();
  endBatch();
  await waiting;
  expect(answered).toHaveBeenCalledWith(1);
});
