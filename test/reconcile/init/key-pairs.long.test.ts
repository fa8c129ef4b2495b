import { expect, test } from 'vitest';
import { range, shuffled } from '../../../shared/lists.ts';
import { seededRandom } from '../../support/random.ts';
import { initAndReconcile } from './run.ts';

const CASES = 150;

/** Each kind of table has names for its two columns of ids, and gives their values from the rows before. */
const KINDS = {
  orders: {
    key: ['first'],
    names: { first: ['order_no', 'order_id', 'invoice'], second: ['zone'] },
    next: (earlier, upTo) => ({ first: 1000 + earlier.length, second: 1 + upTo(3) }),
  },
  'order lines': {
    key: ['first', 'second'],
    names: { first: ['order_no', 'order_id', 'invoice'], second: ['line', 'line_no', '行号'] },
    next(earlier, upTo) {
      const { first = 999, second } = earlier.at(-1) ?? {};
      const goesOn = earlier.length < 4 ? earlier.length % 2 : upTo(2);
      return goesOn ? { first, second: second + 1 } : { first: first + 1, second: 1 };
    },
  },
  receipts: {
    key: ['first', 'second'],
    names: { first: ['number', 'receipt_no', '单号'], second: ['shop', 'store_id', '门店'] },
    next(earlier, upTo) {
      const second = 1 + (earlier.length < 4 ? earlier.length % 2 : upTo(4));
      return { first: 1 + earlier.filter((row) => row.second === second).length, second };
    },
  },
};

/** Writes rows with some other columns beside those that matter, in a random order. */
function writeTable(rows, names, random) {
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const others = ['id', 'qty', 'customer', 'sku'].filter(() => random() < 0.5);
  const roles = shuffled(['first', 'second', 'cents', ...others], random);
  const header = roles.map((role) => pick({ ...names, cents: ['amount', 'total', 'paid'] }[role] ?? [role]));
  const formatMoney = pick([String, (cents) => (cents / 100).toFixed(2)]);
  const lines = rows.map((row, at) =>
    roles.map((role) => ({ ...row, id: at + 1, cents: formatMoney(row.cents) })[role]),
  );
  return { text: `${[header, ...lines].join('\n')}\n`, findRole: (column) => roles[header.indexOf(column)] };
}

test.each(Object.entries(KINDS))(
  'init finds the key and the amount of random %s',
  async (_, { key, names, next }) => {
    const asked = [];
    for (const seed of range(CASES)) {
      const random = seededRandom(7919 * (seed + 1));
      const upTo = (count) => Math.floor(random() * count);
      const rows = [];
      for (const _ of range([12, 30, 100, 400][seed % 4]))
        rows.push({
          ...next(rows, upTo),
          cents: 100 + upTo(90_000),
          qty: 1 + upTo(2),
          customer: 500 + upTo(300),
          sku: `K${upTo(40)}`,
        });
      const theirRows = rows.with(5, { ...rows[5], cents: rows[5].cents + 7 }).toSpliced(7, 1);
      const [ours, theirs] = [rows, shuffled(theirRows, random)].map((some) =>
        writeTable(some, names, random),
      );

      const { profile, open } = await initAndReconcile(ours.text, theirs.text);
      const question = open.find(({ question }) => question.includes('fits as the key'));
      if (question) {
        asked.push(question);
        continue;
      }
      const { order_no = 'order_no', amount = 'amount' } = profile.ours?.columns ?? {};
      const chosen = [(profile.key ?? [order_no]).map(ours.findRole).sort(), ours.findRole(amount)];
      expect(chosen, `seed ${seed}`).toEqual([key, 'cents']);
    }
    expect(asked.length).toBeLessThan(0.02 * CASES);
  },
);
