import { sum } from '../../../shared/lists.ts';
import { NO_CURRENCY } from '../model/currency.ts';
import type { SourceSettings } from '../model/profile.ts';
import { decodeOnce } from '../model/record.ts';
import { resolveFieldNames } from '../model/settings.ts';
import type { SideName } from '../model/sides.ts';
import type { ScanListener } from '../sources/batch/batch-reader.ts';
import { bytesAt, type Cells, spanOf } from '../sources/batch/cells.ts';
import type { RecordBatch } from '../sources/batch/record-batch.ts';
import { findFormat } from '../sources/formats/index.ts';
import type { ByteInput } from '../sources/input.ts';
import { openSources } from '../sources/open.ts';
import { scanOnThisThread } from '../sources/scan.ts';
import type { Source } from '../sources/source.ts';
import {
  areNearlyAll,
  isMoney,
  isWrittenTime,
  joinParts,
  type Row,
  splitParts,
  type Table,
} from './table.ts';

// Two large files in different orders share no rows at their starts. So each is read to its end, and a row is kept if
// the hash of one of its ids is below a limit. An id that both files have is then kept in both, or in neither.

/** About this many values of each column are kept. */
const SAMPLE_SIZE = 3000;
/** A value with more rows than this is no key, and the rest of them would tell nothing new. */
const MAX_ROWS_OF_VALUE = 20;
const MAX_KEY_COLUMNS = 40;
const ALL_HASHES = 2 ** 30;
const BLANK = -1;
/** A gzip file has about this many times the rows that its size suggests. */
const GZIP_RATIO = 5;

/** Lists the keys by which to sample a file, from its first rows. */
type ListKeys = (columns: string[], firstRows: Row[]) => string[];

export type SampleInput = { side: SideName; input: ByteInput; settings: SourceSettings; listKeys?: ListKeys };

/** The sample of one key, by the hash of each value. */
type KeptRows = Map<number, Row[]>;

/** Hashes bytes four at a time. The result is below `ALL_HASHES`. */
function hashBytes(view: DataView, start: number, end: number): number {
  let hash = end - start;
  for (let at = start; at < end; at += 4) {
    const word = view.getInt32(at, true);
    hash = Math.imul(hash ^ (end - at < 4 ? word & ((1 << ((end - at) << 3)) - 1) : word), 0x85ebca6b);
    hash ^= hash >>> 15;
  }
  return Math.imul(hash, 0x2c1b3c6d) >>> 2;
}

function hashText(text: string): number {
  const bytes = Buffer.from(`${text}   `);
  return hashBytes(new DataView(bytes.buffer, bytes.byteOffset), 0, bytes.length - 3);
}

function hashCells({ view, spans, firsts, column }: Cells, count: number): Int32Array {
  const hashes = new Int32Array(count);
  for (let row = 0; row < count; row++) {
    const span = spanOf(firsts, column, row);
    hashes[row] = spans[span] === spans[span + 1] ? BLANK : hashBytes(view, spans[span]!, spans[span + 1]!);
  }
  return hashes;
}

/** A sum does not depend on the order, and two files may have the columns of a key in either order. */
const addHashes = (a: number, b: number): number =>
  a === BLANK || b === BLANK ? BLANK : (a + b) % ALL_HASHES;

/** A key has many different values, and is neither a time nor money. A column that is still blank may be one too. */
function mayBeKey(values: string[]): boolean {
  const filled = values.filter(Boolean);
  const first = filled.slice(0, 50);
  const isVaried = new Set(filled).size >= Math.min(100, filled.length / 5);
  return isVaried && !areNearlyAll(first, (text) => isMoney(text) || isWrittenTime(text));
}

const listKeyColumns: ListKeys = (columns, firstRows) =>
  columns
    .filter(
      (column) =>
        ['order_no', 'reference'].includes(column) ||
        (column !== 'status' && mayBeKey(firstRows.map((row) => row[column]!))),
    )
    .slice(0, MAX_KEY_COLUMNS);

/** Lists what to read of a source: every column of a table, and of a statement what is known and any ids and times. */
function listColumns(source: Source, isStatement: boolean): string[] {
  const names = source.columns.map(({ name }) => name);
  const unique = source.columns.filter(({ name }) => names.indexOf(name) === names.lastIndexOf(name));
  if (!isStatement) return unique.map(({ name }) => name);
  const layout = source.tables?.[0]?.layout;
  const known = ['order_no', 'status'].filter((field) => source.fields?.includes(field));
  if (!layout) return ['reference'];
  const orderColumn = findFormat(layout.provider)!.fields(layout.header).order_no[0];
  const isWorthReading = ({ name, examples }: Source['columns'][number]): boolean =>
    ![orderColumn, 'order_no', 'status', 'amount', 'currency'].includes(name) &&
    (examples.some(isWrittenTime) ||
      (examples.length > 0 && new Set(examples).size > examples.length / 2 && !examples.some(isMoney)));
  const withoutPrefix = unique.map(({ name, examples }) => ({
    name,
    examples: examples.map((text) => text.replace(/^`/, '')).filter(Boolean),
  }));
  return [...known, ...withoutPrefix.filter(isWorthReading).map(({ name }) => name)];
}

/** Keeps the rows of one file whose ids have a hash below its limit, or one that a smaller file has kept. */
class Sampler {
  readonly kept = new Map<string, KeptRows>();
  rowCount = 0;
  limit: number;
  private readonly wanted: Set<number>;
  private readonly highestWanted: number;
  private readonly isStatement: boolean;
  private readonly listKeys: ListKeys;

  constructor(limit: number, smaller: Sampler[], isStatement: boolean, listKeys = listKeyColumns) {
    this.limit = Math.min(limit, ...smaller.map((sampler) => sampler.limit));
    this.wanted = new Set(
      smaller.flatMap(({ kept }) => [...kept.values()].flatMap((rows) => [...rows.keys()])),
    );
    this.highestWanted = Math.max(0, ...smaller.map((sampler) => sampler.limit));
    this.isStatement = isStatement;
    this.listKeys = listKeys;
  }

  add(batch: RecordBatch, columns: string[]): void {
    if (this.rowCount === 0 && batch.count > 0) this.chooseKeys(batch, columns);
    this.rowCount += batch.count;
    const rows: Row[] = [];
    const readRow = (row: number): Row => (rows[row] ??= this.decodeRow(batch, columns, row));
    const hashes: Int32Array[] = [];
    const hashColumn = (at: number): Int32Array =>
      (hashes[at] ??= hashCells(batch.fields[at] as Cells, batch.count));
    for (const [key, kept] of this.kept) {
      const indexes = splitParts(key).map((column) => columns.indexOf(column));
      if (indexes.includes(-1)) continue;
      const [first, second] = indexes.map(hashColumn);
      this.keepRows(
        second ? first!.map((hash, row) => addHashes(hash, second[row]!)) : first!,
        kept,
        readRow,
      );
      // The file has more rows than its size suggested.
      if (kept.size > 3 * SAMPLE_SIZE + this.wanted.size) this.halveLimit();
    }
  }

  private chooseKeys(batch: RecordBatch, columns: string[]): void {
    const rows = Array.from({ length: Math.min(batch.count, 500) }, (_, row) =>
      this.decodeRow(batch, columns, row),
    );
    for (const key of this.listKeys(columns, rows)) this.kept.set(key, new Map());
  }

  private keepRows(hashes: Int32Array, kept: KeptRows, readRow: (row: number) => Row): void {
    const { limit, highestWanted, wanted } = this;
    for (let row = 0; row < hashes.length; row++) {
      const hash = hashes[row]!;
      if (hash === BLANK) continue;
      if (hash >= limit && (hash >= highestWanted || !wanted.has(hash))) continue;
      const rows = kept.get(hash) ?? [];
      if (rows.length < MAX_ROWS_OF_VALUE) rows.push(readRow(row));
      kept.set(hash, rows);
    }
  }

  private decodeRow({ fields, amount, currency }: RecordBatch, columns: string[], at: number): Row {
    const row: Row = {};
    for (const [index, column] of columns.entries())
      row[column] = bytesAt(fields[index] as Cells, at).toString();
    if (this.isStatement)
      Object.assign(row, { amount: amount.format(at), currency: bytesAt(currency, at).toString() });
    if (row.currency === NO_CURRENCY) row.currency = '';
    return row;
  }

  private halveLimit(): void {
    this.limit /= 2;
    for (const kept of this.kept.values())
      for (const hash of kept.keys()) if (hash >= this.limit && !this.wanted.has(hash)) kept.delete(hash);
  }
}

const isStatement = ({ tables }: Source): boolean => !tables || tables[0]!.layout.provider !== undefined;

const estimateRows = (sources: Source[]): number =>
  sum(sources.map(({ estimatedRecords, tables }) => estimatedRecords * (tables?.[0]?.gzip ? GZIP_RATIO : 1)));

/** A bank's lines are given their text as a field, so that they are sampled like the rows of a table. */
const withReferences = (source: Source): Source => ({
  ...source,
  read: (request, onRecords) =>
    source.read(request, (records) =>
      onRecords(
        records.map((record) => ({ ...decodeOnce(record), fields: { reference: record.bank?.text ?? '' } })),
      ),
    ),
});

async function sampleSource(source: Source, sampler: Sampler): Promise<void> {
  const columns = listColumns(source, isStatement(source));
  const names = { key: [], amount: isStatement(source) ? 'amount' : '', compare: columns, decimals: [] };
  const listener: ScanListener = {
    onBatch(batch) {
      sampler.add(batch, columns);
      return undefined;
    },
  };
  const request = { names, date: undefined, timeZone: 'UTC' };
  await scanOnThisThread(source.tables ? source : withReferences(source), request, listener);
}

function toTable({ side, input, settings }: SampleInput, [source]: Source[], sampler: Sampler): Table {
  const rowsByValue = new Map(
    [...sampler.kept].map(([key, kept]) => {
      const columns = splitParts(key);
      return [
        key,
        Map.groupBy([...kept.values()].flat(), (row) => joinParts(columns.map((column) => row[column]!))),
      ];
    }),
  );
  return {
    side,
    label: input.label,
    name: input.name,
    format: findFormat(source!.tables?.[0]?.layout.provider),
    isStatement: isStatement(source!),
    columns: listColumns(source!, isStatement(source!)),
    rowCount: sampler.rowCount,
    rows: [...new Set([...sampler.kept.values()].flatMap((kept) => [...kept.values()].flat()))],
    rowsByValue,
    isKeySampled: (key) => splitParts(key).map(hashText).reduce(addHashes) < sampler.limit,
    settings,
  };
}

/** Reads each file once, and gives its sample. */
export async function sampleTables(inputs: SampleInput[]): Promise<Table[]> {
  const opened = [];
  for (const one of inputs) {
    const options = { names: resolveFieldNames({}), settings: one.settings, reserve: () => {} };
    const sources = await openSources([one.input], () => options);
    opened.push({ one, sources, rows: estimateRows(sources) });
  }

  // The smaller files come first, so that the larger ones can keep the counterparts of all that they have kept.
  const samplers: Sampler[] = [];
  const tables = new Map<SampleInput, Table>();
  for (const { one, sources, rows } of opened.sort((a, b) => a.rows - b.rows)) {
    const limit = ALL_HASHES * Math.min(1, SAMPLE_SIZE / rows);
    const sampler = new Sampler(limit, samplers, isStatement(sources[0]!), one.listKeys);
    for (const source of sources) await sampleSource(source, sampler);
    samplers.push(sampler);
    tables.set(one, toTable(one, sources, sampler));
  }
  return inputs.map((one) => tables.get(one)!);
}
