import { compareAscending } from '../../../shared/lists.ts';
import type { Money } from './difference.ts';
import type { Amount } from './money.ts';

/** A list that is cut short has this many rows. */
export const MAX_ON_PAGE = 500;

type Ranked<Item> = { item: Item; amount: Amount };

const keepLargest = <Item>(ranked: Ranked<Item>[], count: number): Ranked<Item>[] =>
  ranked.sort((a, b) => compareAscending(b.amount, a.amount)).slice(0, count);

/** Keeps the largest of the items that it is given, without holding or sorting them all. */
export class Largest<Item> {
  private readonly byCurrency = new Map<string, { ranked: Ranked<Item>[]; smallestKept: Amount }>();
  private readonly limit: number;
  private count = 0;

  constructor(limit: number) {
    this.limit = limit;
  }

  /** Tells whether the item may still turn out to be one of the largest. */
  add(item: Item, { amount, currency }: Money): boolean {
    this.count++;
    let list = this.byCurrency.get(currency);
    if (!list) {
      list = { ranked: [], smallestKept: -1n };
      this.byCurrency.set(currency, list);
    }
    if (amount <= list.smallestKept) return false;
    list.ranked.push({ item, amount });
    if (list.ranked.length < 2 * this.limit) return true;
    list.ranked = keepLargest(list.ranked, this.limit);
    list.smallestKept = list.ranked.at(-1)!.amount;
    return true;
  }

  /**
   * Largest first. Amounts of two currencies cannot be ranked, so each currency gets an equal share of the limit.
   * `count` is the length of the whole list, if only its largest items were added.
   */
  list(count = this.count): Item[] {
    const { byCurrency, limit } = this;
    const share = count <= limit ? limit : Math.ceil(limit / byCurrency.size);
    return [...byCurrency.keys()]
      .sort()
      .flatMap((currency) => keepLargest(byCurrency.get(currency)!.ranked, share).map(({ item }) => item));
  }
}
