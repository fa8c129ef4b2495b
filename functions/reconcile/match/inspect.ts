import type { SideName } from '../profile.ts';
import { offeredFields } from '../read/fields.ts';
import { formatNamed } from '../read/formats/index.ts';
import { type Input, open } from '../read/open.ts';
import { readingOf, shapeOf } from '../read/shape.ts';
import type { ByteSource } from '../read/source.ts';
import type { SourceTally } from '../read/tally.ts';
import type { Job } from '../reconcile.ts';
import { rowsOf } from './cancel.ts';
import { freshSeed } from './fingerprint.ts';
import { budgetOf } from './limits.ts';
import { LocalSide } from './side.ts';

/** Reads files as a run would. A key or an amount that the profile does not name may be missing. */
export async function inspect(
  files: ByteSource[],
  side: SideName,
  { profile, date, onProgress }: Omit<Job, SideName>,
): Promise<{ sources: SourceTally[]; columns: string[] }> {
  const shape = shapeOf(profile);
  const inputs: Input[] = [];
  for (const file of files) inputs.push(...(await open(file, readingOf(profile, side, file.name), shape)));
  const tables = inputs.filter(({ layout }) => !formatNamed(layout.format));
  const has = (field: string): boolean =>
    tables.every(({ layout, reading }) => offeredFields(layout, reading).includes(field));
  const amount = profile.amount || has(shape.amount) ? shape.amount : '';
  const mayLackOrders = inputs.some(({ layout }) => formatNamed(layout.format)?.withoutOrder);
  const key = profile.key || (!mayLackOrders && shape.key.every(has)) ? shape.key : [];
  const plan = { shape: { ...shape, key, amount, compare: [] }, date, timeZone: profile.timeZone ?? 'UTC' };
  const task = {
    inputs,
    plan,
    comparesCurrency: false,
    seed: freshSeed(),
    budget: { ...budgetOf(), cacheBytes: 0 },
  };
  const { tallies } = await new LocalSide().scan(task, (records) =>
    onProgress?.({ stage: 'reading', records, estimatedRecords: rowsOf(inputs) }),
  );
  return {
    sources: tallies,
    columns: [...new Set(inputs.flatMap(({ layout }) => layout.header.filter(Boolean)))],
  };
}
