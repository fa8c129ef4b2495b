import { setImmediate } from 'node:timers/promises';
import { sum } from '../../../shared/lists.ts';
import { concatWords } from '../model/bytes.ts';
import type { EncodedRecords } from '../model/codec.ts';
import type { MoneyRecord } from '../model/record.ts';
import { mapSides, SIDES, type SideName, type Sides } from '../model/sides.ts';
import type { Progress } from '../sources/input.ts';
import { awaitInOrder, isTable, type Piece, scanSource } from '../sources/scan.ts';
import type { ReadRequest, ReadResult, Source } from '../sources/source.ts';
import type { Threads } from '../threads/threads.ts';
import { type Budget, tooManyDifferences, tooManyRecords } from './budget.ts';
import { createSeed } from './fingerprint.ts';
import { type Pairings, planPairings } from './pairings.ts';
import { type Block, type KeyCounts, PARTITIONS } from './partitions.ts';
import type { FoundRecords, Reader, Scan } from './reader.ts';

/** A source, and what the run asks of it. */
export type PlannedSource = { source: Source; request: ReadRequest; hasCurrency: boolean };

/** A source that has been read, with those of its records that still have to be matched. The prefilter leaves a table's encoded. */
export type ReadSource = ReadResult & { source: Source; records: MoneyRecord[]; encoded?: EncodedRecords[] };

export type PrefilterOptions = {
  budget: Budget;
  threads: Threads;
  rangeBytes?: number | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Is told how many keys each side has, long before their records are matched. */
  onKeys?: (counts: KeyCounts) => void;
};

type ScannedPiece = Scan & { id: number; reader: Reader };
type ScannedSource = {
  source: Source;
  result: ReadResult;
  scans: (ScannedPiece & { linesBefore: number })[];
};

const estimateRecords = (planned: PlannedSource[]): number =>
  sum(planned.map(({ source }) => source.estimatedRecords));

/** Reads every record in full. This is what happens without the prefilter, and what it must be equivalent to. */
export async function readAllRecords(
  planned: Sides<PlannedSource[]>,
  budget: Budget,
): Promise<Sides<ReadSource[]>> {
  const read = mapSides((): ReadSource[] => []);
  for (const side of SIDES) {
    let count = 0;
    for (const { source, request } of planned[side]) {
      const batches: MoneyRecord[][] = [];
      const result = await source.read(request, (records) => {
        count += records.length;
        if (count > budget.recordsInFull) throw tooManyDifferences(budget);
        batches.push(records);
      });
      read[side].push({ ...result, source, records: batches.flat() });
    }
  }
  return read;
}

/** The first pass, which leaves a fingerprint of each record. It gives our sources, and then theirs. */
async function scanSources(
  planned: Sides<PlannedSource[]>,
  pairings: Pairings,
  { budget, threads, rangeBytes, onProgress }: PrefilterOptions,
): Promise<ScannedSource[]> {
  const seed = createSeed();
  const estimatedRecords = estimateRecords([...planned.ours, ...planned.theirs]);
  const fingerprints = { ours: 0, theirs: 0 };
  let records = 0;
  let pieces = 0;

  function scanPiece(side: SideName, at: number, piece: Piece, signal?: AbortSignal): Promise<ScannedPiece> {
    const { request, hasCurrency } = planned[side][at]!;
    const roles = pairings.roles[side][at]!;
    const task = { id: pieces++, piece, side, request, hasCurrency, roles, seed, budget };
    let counted = 0;
    function count(recordsOfPiece: number): void {
      const more = (signal?.aborted ? 0 : recordsOfPiece) - counted;
      counted += more;
      records += more;
      fingerprints[side] += more * roles.length;
      if (fingerprints[side] > budget.records) throw tooManyRecords(budget);
      onProgress?.({ stage: 'reading', records, estimatedRecords });
    }
    async function scan(reader: Reader): Promise<ScannedPiece> {
      signal?.throwIfAborted();
      const scanned = await reader.scan(task, async (recordsOfPiece) => {
        count(recordsOfPiece);
        // The pause lets through the workers' messages, downloads and the caller's timers.
        await setImmediate();
        if (threads.isClosed) throw new Error('The run has ended');
      });
      count(scanned.records);
      return { ...scanned, id: task.id, reader };
    }
    // The records of a range that was given up will be counted again with the whole file.
    signal?.addEventListener('abort', () => {
      records -= counted;
      fingerprints[side] -= counted * roles.length;
      counted = 0;
    });
    return threads.run(scan, { isLocal: !isTable(piece), isUrgent: !signal });
  }

  const scanned = await awaitInOrder(
    SIDES.flatMap((side) =>
      planned[side].map(async ({ source }, at) => ({
        source,
        ...(await scanSource(source, (piece, signal) => scanPiece(side, at, piece, signal), rangeBytes)),
      })),
    ),
  );
  onProgress?.({ stage: 'comparing', records, estimatedRecords });
  return scanned;
}

/** Finds the hashes of the keys whose fingerprints do not cancel. Each thread takes a share of the partitions. */
async function findKeysThatDiffer(
  blocks: Block[],
  { groupBits }: Pairings,
  { budget, threads, onKeys }: PrefilterOptions,
): Promise<Int32Array> {
  const limit = 2 * budget.recordsInFull;
  const shares = threads.count;
  const boundary = (share: number): number => Math.round((share * PARTITIONS) / shares);
  const joined = await Promise.all(
    Array.from({ length: shares }, (_, share) =>
      threads.run((reader) =>
        reader.join({ blocks, groupBits, from: boundary(share), to: boundary(share + 1), limit }),
      ),
    ),
  );
  const countKeys = (kind: keyof KeyCounts): number => sum(joined.map(({ counts }) => counts[kind]));
  onKeys?.({ onlyOurs: countKeys('onlyOurs'), onlyTheirs: countKeys('onlyTheirs'), both: countKeys('both') });

  const keyHashes = concatWords(joined.map(({ unequal }) => unequal));
  if (keyHashes.length > limit) throw tooManyDifferences(budget);
  return keyHashes;
}

/** The second pass. Only the thread that scanned a piece knows where its rows are, so that one reads it again. */
async function readAgain(
  sources: ScannedSource[],
  keyHashes: Int32Array,
  threads: Threads,
): Promise<FoundRecords[]> {
  const scansByReader = Map.groupBy(
    sources.flatMap(({ scans }) => scans),
    ({ reader }) => reader,
  );
  const foundById = new Map<number, FoundRecords>();
  await awaitInOrder(
    threads.workersFirst(scansByReader.keys()).map(async (reader) => {
      const pieces = scansByReader.get(reader)!.map(({ id, linesBefore }) => ({ id, linesBefore }));
      const found = await reader.readAgain({ keyHashes, pieces });
      for (const [at, { id }] of pieces.entries()) foundById.set(id, found[at]!);
    }),
  );
  return sources.map(({ scans }) => {
    const found = scans.map(({ id }) => foundById.get(id)!);
    return { encoded: found.flatMap(({ encoded }) => encoded), records: found[0]!.records };
  });
}

/**
 * Reads both sides, and drops the keys whose records the rule `equal` would all match. It takes three steps:
 * fingerprint every record, find the keys whose fingerprints do not cancel, and read the records of those in full.
 */
export async function dropEqualRecords(
  planned: Sides<PlannedSource[]>,
  options: PrefilterOptions,
): Promise<Sides<ReadSource[]>> {
  const { budget, threads } = options;
  // The estimate is rough, so only a clear excess is refused before reading.
  if (SIDES.some((side) => estimateRecords(planned[side]) > 1.25 * budget.records))
    throw tooManyRecords(budget);
  const pairings = planPairings(
    mapSides((side) =>
      planned[side].map(({ request, hasCurrency }) => [
        ...request.names.compare,
        ...(hasCurrency ? ['currency'] : []),
      ]),
    ),
  );
  if (!pairings) return readAllRecords(planned, budget);

  const sources = await scanSources(planned, pairings, options);
  // The blocks are taken out of the scans, so that their memory is free after the join.
  const takeBlocks = (): Block[] =>
    sources.flatMap(({ scans }) => scans.flatMap(({ blocks }) => blocks.splice(0)));
  const keyHashes = await findKeysThatDiffer(takeBlocks(), pairings, options);
  const found = await readAgain(sources, keyHashes, threads);
  const read = sources.map(({ source, result }, at) => ({ ...result, source, ...found[at]! }));
  return { ours: read.slice(0, planned.ours.length), theirs: read.slice(planned.ours.length) };
}
