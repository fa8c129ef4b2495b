/** Under Upstash's 10 MB for a request or a reply. */
const WAVE_BYTES = 8e6;

/** The most bytes that JSON needs for a character. */
export const BYTES_PER_CHARACTER = 6;

/** Consecutive runs of items, each of at most `limit` in weight unless one item is heavier. */
export function packed<Item>(items: Iterable<Item>, weigh: (item: Item) => number, limit: number): Item[][] {
  const packs: Item[][] = [];
  let room = -1;
  for (const item of items) {
    const weight = weigh(item);
    if (weight > room) {
      packs.push([]);
      room = limit;
    }
    packs.at(-1)!.push(item);
    room -= weight;
  }
  return packs;
}

/** Sends items in as few requests as their sizes allow, one after another, and joins the results. */
export async function inWaves<Item, Result>(
  items: Iterable<Item>,
  bytesOf: (item: Item) => number,
  send: (wave: Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  const results: Result[][] = [];
  for (const wave of packed(items, bytesOf, WAVE_BYTES)) results.push(await send(wave));
  return results.flat();
}

/** At least the bytes that these arguments take in a request. */
export const bytesOfArguments = (values: readonly (string | number)[]): number =>
  values.reduce<number>((bytes, value) => bytes + BYTES_PER_CHARACTER * String(value).length + 3, 0);
