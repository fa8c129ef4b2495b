import { gunzipSync, gzipSync } from 'node:zlib';
import pLimit from 'p-limit';
import { chunks, sum } from '../../../shared/lists.ts';
import { defineCache } from '../../../shared/redis/cache.ts';
import type { Redis } from '../../../shared/redis/redis.ts';
import { dayRowsKey, differencesKey } from '../keys.ts';
import type { Kind } from '../model/difference.ts';
import { FIGURE_DIGITS, readFigure } from '../model/figure.ts';
import { type Amount, parseDecimal } from '../model/money.ts';
import { findMoneyInQuestion, toIdRange } from './difference.ts';
import { getDayRevision, type Revisions } from './revisions.ts';
import type { StoredDifference } from './schemas.ts';
import { readDifferences, selectIds } from './store.ts';

// A row holds the few values of a difference that searches and totals need. A day's rows are cached in one compressed
// Redis value and in this process's memory. Both caches carry the day's revision, so an outdated one is never used.

export type SearchRow = {
  id: string;
  kind: Kind;
  state: StoredDifference['state'];
  key: string;
  /** The money in question. */
  currency: string;
  amount: string;
  /** The id of the other half of a pair, or ''. */
  pairedId: string;
  /** The amounts and values of its records, in lower case. */
  text: string;
  decision: 'resolved' | 'proposed' | undefined;
  /** `amount` as a number, once something has needed it. */
  exactAmount: Amount | undefined;
};

type PackedRow = [string, Kind, SearchRow['state'], string, string, string, string, string];
type CachedDay = { runRevision: string; revision?: string; rows: SearchRow[] };

const MAX_KEY_CHARACTERS = 100;
const MAX_TEXT_CHARACTERS = 200;
/** A larger value might not fit in a request, so that day is kept in memory only. */
const MAX_PACKED_BYTES = 4e6;
const DAYS_PER_READ = 31;
const READS_AT_ONCE = 8;
/** About 150 MB. */
const MAX_ROWS_IN_MEMORY = 500_000;

const getCache = defineCache<CachedDay>(4000);

/** A Redis that is full refuses the write, and reading must still work then. */
export async function saveInCache(redis: Redis, key: string, date: string, value: string): Promise<void> {
  await redis.settle([['HSET', key, date, value]]);
}

const amountBytes = Buffer.alloc(FIGURE_DIGITS);

/** A process's first search reads the amount of every row, and a figure is read several times as fast as other text. */
const parseAmount = (text: string): Amount =>
  text.length > FIGURE_DIGITS ? parseDecimal(text) : readFigure(amountBytes, 0, amountBytes.write(text));

export function getExactAmount(row: SearchRow): Amount {
  row.exactAmount ??= parseAmount(row.amount);
  return row.exactAmount;
}

function packRow(difference: StoredDifference): PackedRow {
  const { id, kind, state, key, ours, theirs, pairedWith } = difference;
  const [currency, amount] = Object.entries(findMoneyInQuestion(difference))[0]!;
  const amounts = [amount, ours?.amount, theirs?.amount, pairedWith?.amount];
  const values = [ours, theirs].flatMap((record) => Object.values(record?.values ?? {}));
  const text = [...new Set([...amounts, ...values])].filter(Boolean).join('\n');
  const shortText = text.slice(0, MAX_TEXT_CHARACTERS).toLowerCase();
  return [
    id,
    kind,
    state,
    key.slice(0, MAX_KEY_CHARACTERS),
    currency,
    amount,
    pairedWith?.id ?? '',
    shortText,
  ];
}

const unpackRow = ([id, kind, state, key, currency, amount, pairedId, text]: PackedRow): SearchRow => ({
  id,
  kind,
  state,
  key,
  currency,
  amount,
  pairedId,
  text,
  decision: undefined,
  exactAmount: undefined,
});

/** `stored` is the day's value in Redis: its revision, a space, and its rows. */
async function loadRows(
  redis: Redis,
  profile: string,
  date: string,
  runRevision: string,
  stored: string | null | undefined,
): Promise<SearchRow[]> {
  const prefix = `${runRevision} `;
  if (stored?.startsWith(prefix)) {
    const json = gunzipSync(Buffer.from(stored.slice(prefix.length), 'base64')).toString();
    return JSON.parse(json).map(unpackRow);
  }
  const ids = await redis.call<string[]>(['HKEYS', differencesKey(redis, profile, date)]);
  const packed = [...(await readDifferences(redis, profile, ids)).values()].map(packRow);
  const value = prefix + gzipSync(JSON.stringify(packed), { level: 1 }).toString('base64');
  if (value.length <= MAX_PACKED_BYTES) await saveInCache(redis, dayRowsKey(redis, profile), date, value);
  return packed.map(unpackRow);
}

/** Gives new rows, because a search that is under way may still be reading the old ones. */
async function markDecisions(
  redis: Redis,
  profile: string,
  date: string,
  rows: SearchRow[],
): Promise<SearchRow[]> {
  if (rows.length === 0) return rows;
  const range = toIdRange(date);
  const [resolved, proposed] = await redis.pipeline<[string[], string[]]>([
    selectIds(redis, profile, 'resolved', range),
    selectIds(redis, profile, 'proposed', range),
  ]);
  // A decision that is taken back leaves a mark to remove, so only rows without any can be left as they are.
  if (resolved.length + proposed.length === 0 && rows.every(({ decision }) => !decision)) return rows;
  const decisions = new Map<string, SearchRow['decision']>();
  for (const id of proposed) decisions.set(id, 'proposed');
  for (const id of resolved) decisions.set(id, 'resolved');
  return rows.map((row) => {
    const decision = decisions.get(row.id);
    return decision === row.decision ? row : { ...row, decision };
  });
}

function limitMemory(cache: Map<string, CachedDay>): void {
  let rowCount = sum([...cache.values()].map(({ rows }) => rows.length));
  for (const [key, { rows }] of [...cache]) {
    if (rowCount <= MAX_ROWS_IN_MEMORY) return;
    cache.delete(key);
    rowCount -= rows.length;
  }
}

/** The rows of these days, in the order of `dates`. Only a few days are read at a time. */
export async function* readDayRows(
  redis: Redis,
  profile: string,
  dates: string[],
  revisions: Revisions,
): AsyncGenerator<[date: string, rows: SearchRow[]]> {
  const cache = getCache(redis);

  async function readDay(date: string): Promise<SearchRow[]> {
    const cached = cache.get(`${profile} ${date}`);
    const revision = getDayRevision(revisions, date);
    if (cached?.revision === revision) return cached.rows;

    const runRevision = revisions.get(date) ?? '';
    let rows = cached?.runRevision === runRevision ? cached.rows : undefined;
    if (!rows) {
      const stored = await redis.call<string | null>(['HGET', dayRowsKey(redis, profile), date]);
      rows = await loadRows(redis, profile, date, runRevision, stored);
    }
    rows = await markDecisions(redis, profile, date, rows);
    cache.set(`${profile} ${date}`, { runRevision, revision, rows });
    return rows;
  }

  for (const batch of chunks(dates, DAYS_PER_READ)) {
    const rowsOfDays = await pLimit(READS_AT_ONCE).map(batch, readDay);
    limitMemory(cache);
    for (const [index, date] of batch.entries()) yield [date, rowsOfDays[index]!];
  }
}
