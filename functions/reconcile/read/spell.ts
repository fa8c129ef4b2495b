import { Amounts } from './amounts.ts';
import { ABSENT } from './canonical.ts';
import type { Records } from './records.ts';
import { newCells, reserve } from './table.ts';

const TAB = 0x09;
const LF = 0x0a;
const BACKSLASH = 0x5c;
const ESCAPED = new Uint8Array(256);
ESCAPED[TAB] = 0x74;
ESCAPED[LF] = 0x6e;
ESCAPED[BACKSLASH] = BACKSLASH;

const out = newCells();

function putText(text: string, from: number): number {
  reserve(out, from + text.length + 1);
  const { bytes } = out;
  for (let at = 0; at < text.length; at++) bytes[from + at] = text.charCodeAt(at);
  return from + text.length;
}

function putCell(source: Buffer, start: number, end: number, from: number): number {
  reserve(out, from + 2 * (end - start) + 1);
  const { bytes } = out;
  let to = from;
  for (let at = start; at < end; at++) {
    const escaped = ESCAPED[source[at]!]!;
    if (escaped !== 0) bytes[to++] = BACKSLASH;
    bytes[to++] = escaped || source[at]!;
  }
  return to;
}

/** The canonical form of each record of the batch, with line feeds between them. */
export function spell(records: Records): string {
  const columns = [...records.key, records.amount, records.currency, ...records.compared].map((column) =>
    column(),
  );
  let to = 0;
  for (let row = 0; row < records.table.count; row++) {
    for (const column of columns) {
      if (column instanceof Amounts) to = putText(column.text(row), to);
      else to = putCell(column.bytes, column.spans[2 * row]!, column.spans[2 * row + 1]!, to);
      out.bytes[to++] = TAB;
    }
    to = putText(records.absent[row] ? `${ABSENT}\n` : '\n', to);
  }
  return out.bytes.toString('utf8', 0, Math.max(to - 1, 0));
}
