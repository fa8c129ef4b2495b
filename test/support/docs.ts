import { expect, test } from 'vitest';
import { parseExamples, readDoc, runExamples, tourOf } from './examples.ts';

/** Runs the examples of a function's page, and its tour. `open` gives a fresh api. */
export function testDocs(name, open) {
  test(`the examples of docs/${name}.md give the replies shown`, async () => {
    const examples = parseExamples(readDoc(`${name}.md`));
    expect(examples).not.toHaveLength(0);
    await runExamples(await open(), examples);
  });

  test(`docs/examples/${name}.http gives the replies shown, on every route`, async () => {
    const api = await open();
    const served = await runExamples(api, tourOf(name));
    expect(api.routes.filter((route) => !served.has(route)).map((route) => route.name)).toEqual([]);
  });
}
