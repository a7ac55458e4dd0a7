import type { Reporter, TestModule } from 'vitest/node';

/** Ends the run with `N passed, N failed`. A file that did not load, or an error outside any test, counts as failed. */
export default class TotalsReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], strayErrors: readonly unknown[]) {
    const results = modules.flatMap((module) => [...module.children.allTests()].map((test) => test.result()));
    const count = (state) => results.filter((result) => result.state === state).length;
    const brokenSuites = modules
      .flatMap((module) => [module, ...module.children.allSuites()])
      .filter((suite) => suite.errors().length > 0);

    const notes = results.filter(({ state }) => state === 'skipped').map(({ note }) => note ?? 'not run');
    for (const note of new Set(notes)) console.log(`${notes.filter((each) => each === note).length} skipped: ${note}`);
    console.log(`${count('passed')} passed, ${count('failed') + brokenSuites.length + strayErrors.length} failed`);
  }
}
