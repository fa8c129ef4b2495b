import { BATCH_ROWS } from '../read/scanner.ts';
import type { Table } from '../read/table.ts';
import type { TagSet } from './tag-set.ts';

/** Where the rows of one batch are, and the tag of each: zero for a row that gave no record. */
type Page = {
  start: number;
  end: number;
  /** The low 16 bits of a position, which with the first row's give the distance from `start`. */
  starts: Uint16Array;
  tags: Int32Array;
  /** Each row's line, or only the first when no row spans several. */
  lines: Int32Array | number;
};

export type Rows = { starts: number[]; ends: number[]; lines: number[] };

/** Finds rows again by their tags, at six bytes a row. */
export class RowIndex {
  private readonly pages: Page[] = [];

  add({ scanner, rows, count }: Table, recordTags: Int32Array): void {
    if (count === 0) return;
    const { starts, lines, offset, count: length } = scanner;
    const buffer = new ArrayBuffer(6 * length);
    const page = {
      start: offset + starts[0]!,
      end: offset + starts[length]!,
      tags: new Int32Array(buffer, 0, length),
      starts: new Uint16Array(buffer, 4 * length),
      lines: lines[length]! - lines[0]! === length ? lines[0]! : lines.slice(0, length),
    };
    for (let record = 0; record < count; record++) page.tags[rows[record]!] = recordTags[record]!;
    page.starts.set(starts.subarray(0, length));
    this.pages.push(page);
  }

  /** The rows that have one of these tags, in order. Stops once there are more than `limit`. */
  find(wanted: TagSet, limit: number): Rows {
    const rows: Rows = { starts: [], ends: [], lines: [] };
    const found = new Int32Array(BATCH_ROWS);
    for (const { start, end, starts, tags, lines } of this.pages) {
      for (let at = 0, count = wanted.select(tags, found); at < count; at++) {
        const row = found[at]!;
        rows.starts.push(start + ((starts[row]! - starts[0]!) & 0xffff));
        rows.ends.push(row + 1 < tags.length ? start + ((starts[row + 1]! - starts[0]!) & 0xffff) : end);
        rows.lines.push(typeof lines === 'number' ? lines + row : lines[row]!);
      }
      if (rows.lines.length > limit) break;
    }
    return rows;
  }
}
