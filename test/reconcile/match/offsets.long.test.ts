import { expect, test } from 'vitest';
import { reconcile, rows } from './run.ts';

test('finds a row again that lies past 4 GiB', async () => {
  const block = Buffer.from(`A,1,${'x'.repeat(4091)}\n`.repeat(256));
  const blocks = 4200;
  async function* open() {
    yield Buffer.from('order_no,amount,note\n');
    for (let at = 0; at < blocks; at++) yield block;
    yield Buffer.from('Z,2,last\n');
  }
  const theirs = rows(`${'A,1\n'.repeat(256 * blocks)}Z,3`);
  const { matched, listed } = await reconcile({ label: 'huge', size: blocks * block.length, open }, theirs);
  expect(matched).toBe(256 * blocks);
  expect(listed).toMatchObject([{ key: 'Z', ours_amount: '2.00', ours_line: String(256 * blocks + 2) }]);
});
