import { compareAscending } from '../../../shared/lists.ts';
import { BACKSLASHES, findStop, LF, TAB } from './bytes.ts';
import {
  copyRecords,
  type EncodedRecords,
  type Encoding,
  findEndOfCells,
  isAbsent,
  viewOfRecords,
} from './codec.ts';
import { FIGURE_DIGITS, readFigure } from './figure.ts';
import { type Amount, parseDecimal } from './money.ts';
import { type Fields, formatKey, type MoneyRecord, type Origin, readField, splitKey } from './record.ts';

/** Text that has not been made into a string: the UTF-8 between two positions of a buffer. */
export type TextBytes = { bytes: Buffer; view: DataView; start: number; end: number };

const decodeAmount = (bytes: Buffer, start: number, end: number): Amount =>
  end - start <= FIGURE_DIGITS
    ? readFigure(bytes, start, end)
    : parseDecimal(bytes.toString('latin1', start, end));

/** Millions of records share their few currencies, which are kept here by their three bytes. */
const currencies = new Map<number, string>();
const MAX_SHARED_CURRENCIES = 1000;

function decodeCurrency(bytes: Buffer, start: number, end: number): string {
  if (end - start !== 3) return bytes.toString('utf8', start, end);
  const id = (bytes[start]! << 16) | (bytes[start + 1]! << 8) | bytes[start + 2]!;
  const known = currencies.get(id);
  if (known !== undefined) return known;
  const currency = bytes.toString('utf8', start, end);
  if (currencies.size < MAX_SHARED_CURRENCIES) currencies.set(id, currency);
  return currency;
}

/** Holds the bytes of some records, and decodes their fields when they ask for them. */
class Decoder {
  readonly records: EncodedRecords;
  /** The number of its first record in a `RecordStore`. */
  readonly firstNumber: number;
  readonly encoding: Encoding;
  readonly bytes: Buffer;
  readonly view: DataView;
  /** Two decoders have the same id if their records have the same fields in the same order. */
  readonly fieldsId: string;
  /** The fields of one record are often read several times in a row, so the last are kept. */
  private lastStart = -1;
  private lastValues: string[] = [];
  private lastNames: string[] = [];
  /** The position of each of those names among the fields, or nothing if they are the fields in their order. */
  private positions: (number | undefined)[] | undefined = [];

  constructor(records: EncodedRecords, firstNumber = 0) {
    const { encoding, bytes } = records;
    this.records = records;
    this.firstNumber = firstNumber;
    this.encoding = encoding;
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.view = viewOfRecords(records);
    this.fieldsId = JSON.stringify(encoding.fields);
  }

  /** Decodes the cells that lie between two positions. */
  decodeValues(start: number, end: number): string[] {
    if (start === this.lastStart) return this.lastValues;
    const text = this.bytes.toString('utf8', start, end);
    const values = [];
    for (let from = 0, to = text.indexOf('\t'); to >= 0; from = to + 1, to = text.indexOf('\t', from))
      values.push(text.slice(from, to));
    this.lastStart = start;
    this.lastValues = text.includes('\\') ? splitKey(text) : values;
    return this.lastValues;
  }

  /** Puts the values of a record in the order of `names`. */
  pickFields<Value>(values: Value[], names: string[]): (Value | undefined)[] {
    if (names !== this.lastNames) {
      const positionByName = new Map(this.encoding.fields.map((name, at) => [name, at]));
      const positions = names.map((name) => positionByName.get(name));
      this.lastNames = names;
      this.positions = positions.every((position, at) => position === at) ? undefined : positions;
    }
    if (!this.positions) return values.length === names.length ? values : values.slice(0, names.length);
    return this.positions.map((at) => (at === undefined ? undefined : values[at]));
  }
}

/** A run may hold millions of records, so each leaves its key and its fields encoded until they are asked for. */
class DecodedRecord implements MoneyRecord {
  readonly amount: bigint;
  readonly currency: string;
  readonly absent: boolean;
  readonly decoder: Decoder;
  readonly index: number;
  private readonly start: number;
  private readonly keyEnd: number;
  private readonly fieldsStart: number;
  private decodedKey: string | undefined;

  constructor(decoder: Decoder, index: number) {
    const { bytes, view, encoding, records } = decoder;
    const start = records.starts[index]!;
    const keyEnd = findEndOfCells(view, start, encoding.keyParts);
    const amountEnd = findEndOfCells(view, keyEnd + 1, 1);
    const currencyEnd = findEndOfCells(view, amountEnd + 1, 1);
    this.amount = decodeAmount(bytes, keyEnd + 1, amountEnd);
    this.currency = decodeCurrency(bytes, amountEnd + 1, currencyEnd);
    this.absent = isAbsent(records, index);
    this.decoder = decoder;
    this.index = index;
    this.start = start;
    this.keyEnd = keyEnd;
    this.fieldsStart = currencyEnd + 1;
  }

  private get end(): number {
    return this.decoder.records.starts[this.index + 1]! - 1;
  }

  get key(): string {
    this.decodedKey ??= this.decoder.bytes.toString('utf8', this.start, this.keyEnd);
    return this.decodedKey;
  }

  compareKeyWith(other: DecodedRecord): number {
    const { start, keyEnd } = this;
    const shift = other.start - start;
    const end = Math.min(keyEnd, other.keyEnd - shift);
    const ours = this.decoder.view;
    const theirs = other.decoder.view;
    for (let at = start; at < end; at += 4) {
      const differing = ours.getInt32(at) ^ theirs.getInt32(at + shift);
      if (differing === 0) continue;
      const first = at + (Math.clz32(differing) >> 3);
      if (first >= end) break;
      const our = ours.getUint8(first);
      const their = theirs.getUint8(first + shift);
      // Strings sort as their bytes do, except among the characters from U+E000 on.
      return our < 0xee || their < 0xee ? our - their : compareAscending(this.key, other.key);
    }
    return keyEnd + shift - other.keyEnd;
  }

  get fields(): Fields {
    return this.nameValues(this.decoder.encoding.fields, 0);
  }

  get shown(): Fields | undefined {
    const { shown, fields } = this.decoder.encoding;
    return shown?.length ? this.nameValues(shown, fields.length) : undefined;
  }

  get origin(): Origin {
    return { source: this.decoder.encoding.source, line: this.decoder.records.lines[this.index]! };
  }

  listFields(names: string[]): (string | undefined)[] {
    return this.decoder.pickFields(this.decoder.decodeValues(this.fieldsStart, this.end), names);
  }

  locateKey(): TextBytes | string {
    const { decoder, start, keyEnd } = this;
    const { bytes, view } = decoder;
    return findStop(view, start, BACKSLASHES) === keyEnd
      ? { bytes, view, start, end: keyEnd }
      : formatKey(this.key);
  }

  locateFields(names: string[]): (TextBytes | string | undefined)[] {
    const { decoder, fieldsStart, end } = this;
    const { bytes, view } = decoder;
    const values: TextBytes[] = [];
    for (let start = fieldsStart; start < end; ) {
      const stop = findStop(view, start, BACKSLASHES);
      if (stop === end) break;
      if (bytes[stop] !== TAB) return this.listFields(names);
      values.push({ bytes, view, start, end: stop });
      start = stop + 1;
    }
    return decoder.pickFields(values, names);
  }

  hasFieldsOf(other: DecodedRecord): boolean {
    const { decoder, fieldsStart, end } = this;
    if (end - fieldsStart !== other.end - other.fieldsStart) return false;
    const shift = other.fieldsStart - fieldsStart;
    const ours = decoder.view;
    const theirs = other.decoder.view;
    let at = fieldsStart;
    for (; at + 4 <= end; at += 4)
      if (ours.getInt32(at, true) !== theirs.getInt32(at + shift, true)) return false;
    for (; at < end; at++) if (ours.getUint8(at) !== theirs.getUint8(at + shift)) return false;
    return decoder.fieldsId === other.decoder.fieldsId;
  }

  private nameValues(names: string[], skipped: number): Fields {
    const values = this.decoder.decodeValues(this.fieldsStart, this.end);
    const named: Record<string, string> = {};
    for (let at = 0; at < names.length; at++) named[names[at]!] = values[skipped + at]!;
    return named;
  }
}

/** Orders any two records by key. It is quicker than comparing `record.key`. */
export const compareKeys = (a: MoneyRecord, b: MoneyRecord): number =>
  a instanceof DecodedRecord && b instanceof DecodedRecord
    ? a.compareKeyWith(b)
    : compareAscending(a.key, b.key);

/** Lists the values of some fields of any record. It is quicker than reading them from `record.fields`. */
export function listFields(record: MoneyRecord, names: string[]): (string | undefined)[] {
  if (record instanceof DecodedRecord) return record.listFields(names);
  const { fields } = record;
  return names.map((name) => readField(fields, name));
}

/** Does what `formatKey` does for a record's key, but leaves it as bytes where it can. */
export const locateKey = (record: MoneyRecord): TextBytes | string =>
  record instanceof DecodedRecord ? record.locateKey() : formatKey(record.key);

/** Does what `listFields` does, but leaves a value as bytes where it can. */
export const locateFields = (record: MoneyRecord, names: string[]): (TextBytes | string | undefined)[] =>
  record instanceof DecodedRecord ? record.locateFields(names) : listFields(record, names);

/** Tells, without decoding them, that the fields of two records are the same. `false` means only that they may differ. */
export const haveSameFields = (a: MoneyRecord, b: MoneyRecord): boolean =>
  a instanceof DecodedRecord && b instanceof DecodedRecord && a.hasFieldsOf(b);

export function decodeRecords(records: EncodedRecords): MoneyRecord[] {
  const decoder = new Decoder(records);
  const decoded = [];
  for (let at = 0; at < records.lines.length; at++) decoded.push(new DecodedRecord(decoder, at));
  return decoded;
}

/** Decodes records that were stored as text, and have no line. */
export function decodeTexts(texts: string[], encoding: Encoding): MoneyRecord[] {
  const bytes = Buffer.from(`${texts.join('\n')}\n`);
  const starts = new Uint32Array(texts.length + 1);
  for (let index = 0; index < texts.length; index++) starts[index + 1] = bytes.indexOf(LF, starts[index]) + 1;
  return decodeRecords(copyRecords({ encoding, bytes, starts, lines: new Uint32Array(texts.length) }, false));
}

/** Numbers the records of several blocks in shared memory, so that one thread can name a record to another. */
export class RecordStore {
  readonly blocks: EncodedRecords[];
  readonly count: number;
  private readonly decoders: Decoder[];

  constructor(blocks: EncodedRecords[]) {
    this.blocks = blocks;
    this.count = 0;
    this.decoders = [];
    for (const block of blocks) {
      this.decoders.push(new Decoder(block, this.count));
      this.count += block.lines.length;
    }
  }

  /** Decodes a record anew each time. */
  decode(block: number, index: number): MoneyRecord {
    return new DecodedRecord(this.decoders[block]!, index);
  }

  decodeByNumber(number: number): MoneyRecord {
    const { decoders } = this;
    let low = 0;
    for (let high = decoders.length; high - low > 1; ) {
      const middle = (low + high) >> 1;
      if (decoders[middle]!.firstNumber <= number) low = middle;
      else high = middle;
    }
    return this.decode(low, number - decoders[low]!.firstNumber);
  }

  /** The record must have come from this store. */
  findNumber(record: MoneyRecord): number {
    const { decoder, index } = record as DecodedRecord;
    return decoder.firstNumber + index;
  }
}
