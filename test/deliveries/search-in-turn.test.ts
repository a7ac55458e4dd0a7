import { expect, onTestFinished, test, vi } from 'vitest';
import { searchInTurn } from '@/lib/deliveries/search-in-turn';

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
