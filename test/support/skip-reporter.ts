/** Says why tests were skipped, which vitest's summary leaves out. */
export default class SkipReporter {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')]);
    for (const [note, tests] of Map.groupBy(skipped, (test) => test.result().note)) {
      if (note) console.log(`${tests.length} skipped: each ${note}`);
    }
  }
}
