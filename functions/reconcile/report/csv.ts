/** A column of a table for people. A `number` column holds only what the product wrote; any other may hold users' text. */
export type Heading = { name: string; number?: boolean };
export type Sheet = { headings: Heading[]; rows: Iterable<string[]> };

export const CSV_TYPE = 'text/csv; charset=utf-8';

const FORMULA = /^[=+\-@\t\r]/;
const PLAIN_NUMBER = /^-\d{1,11}(\.\d+)?$/;
/** Digits that a spreadsheet would round, strip of zeros or take for an exponent. */
const FRAGILE_ID = /^(?:0\d+|\d{12,}|\d+[eE]\d+)$/;
const SPECIAL = /^[=+\-@]|[",;\t\r\n]/;

/** Text stays text in a spreadsheet: an apostrophe disarms a formula, and a trailing tab protects an id. */
function textCell(text: string): string {
  if (text.charCodeAt(0) <= 0x39 && FRAGILE_ID.test(text)) return `"${text}\t"`;
  if (!SPECIAL.test(text) || PLAIN_NUMBER.test(text)) return text;
  return `"${FORMULA.test(text) ? "'" : ''}${text.replaceAll('"', '""')}"`;
}

/** Writes rows as lines. Most cells repeat one above them, such as a currency, and are not looked at again. */
function liner(headings: Heading[]): (row: string[]) => string {
  const texts = headings.map(() => '');
  const cells = headings.map(() => '');
  return (row) => {
    for (let at = 0; at < row.length; at++) {
      const text = row[at]!;
      if (text === '' || headings[at]!.number) continue;
      if (text !== texts[at]) {
        texts[at] = text;
        cells[at] = textCell(text);
      }
      row[at] = cells[at]!;
    }
    return `${row.join()}\n`;
  };
}

/** A table as CSV that is safe to open in a spreadsheet, in pieces. */
export function* csv({ headings, rows }: Sheet): Generator<string> {
  let piece = `\uFEFF${headings.map(({ name }) => textCell(name)).join()}\n`;
  const line = liner(headings);
  for (const row of rows) {
    piece += line(row);
    if (piece.length < 65_536) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}
