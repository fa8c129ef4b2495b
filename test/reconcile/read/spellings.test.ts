import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NONE, reconcile } from '../match/run.ts';

const totalOf = (file) =>
  reconcile(file, file).then(
    ({ ours }) => ours.totals,
    (error) => error.code,
  );

test('grouped digits are read as they are beside a currency sign, which takes the general way', async () => {
  const digits = fc.stringMatching(/^\d{1,4}$/);
  const whole = fc.tuple(digits, fc.array(fc.oneof(fc.stringMatching(/^\d{3}$/), digits), { maxLength: 4 }));
  const marks = fc.constantFrom([',', '.'], ['.', ',']);
  await fc.assert(
    fc.asyncProperty(
      whole,
      fc.option(digits),
      marks,
      async ([first, groups], fraction, [separator, mark]) => {
        const amount = [first, ...groups].join(separator) + (fraction ? mark + fraction : '');
        const file = (sign) => `order_no;amount\nA;${sign}0${mark}5\nB;${sign}${amount}\n`;
        expect(await totalOf(file(''))).toEqual(await totalOf(file('$')));
      },
    ),
    { seed: 1, numRuns: 150 },
  );
});

test('a JSON line means the same whatever the order of its fields', async () => {
  const value = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.string(),
    fc.integer(),
    fc.constantFrom(null, true, 1.5),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(value, { minLength: 1 }), async (notes) => {
      const inOrder = notes.map((note, at) => ({ order_no: `A${at}`, amount: at, 'note (1).*': note }));
      const reversed = inOrder.map((record) => Object.fromEntries(Object.entries(record).reverse()));
      const lines = (records) =>
        [{ ...inOrder[0], order_no: 'first' }, ...records].map((each) => JSON.stringify(each)).join('\n');
      expect(await reconcile(lines(inOrder), lines(reversed))).toMatchObject({
        matched: notes.length + 1,
        differences: NONE,
      });
    }),
    { seed: 1, numRuns: 40 },
  );
});
