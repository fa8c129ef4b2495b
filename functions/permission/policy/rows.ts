import { parse } from 'csv-parse/sync';
import { BadLine, type Refusals } from './refusals.ts';

export interface Row {
  line: number;
  type: string;
  values: string[];
}

/** Before a `role` line, this hides it from Casbin, which would take a role that nobody holds for a user. */
export const HIDDEN = '#tallyset ';

/** What follows the type of the first rule. Spreadsheets save with other separators than Casbin's comma. */
const SEPARATOR = /^[\uFEFF ]*"?(?:p|g|role|grant|allow|deny)"? *([,;\t|])/m;

/** The column names of Casbin's database table, and a spreadsheet's hint at its separator. */
const HEADER = /^(p_?type$|sep=)/i;

export const isCasbin = ({ type }: Pick<Row, 'type'>): boolean => type === 'p' || type === 'g';

function cellsOf(text: string, delimiter: string): string[] {
  if (/[\0\uFFFD]/.test(text)) throw new BadLine('the text is not UTF-8; save the file as UTF-8');
  if (!text.includes('"')) return text.split(delimiter).map((cell) => cell.trim());
  try {
    return parse(text, { delimiter, trim: true, relax_quotes: true })[0]!;
  } catch {
    throw new BadLine('a quotation mark is misplaced or not closed');
  }
}

/** As in Casbin, a rule is one line, and blank lines and `#` comments are skipped. */
export function readRows(file: string, refusals: Refusals): Row[] {
  const delimiter = SEPARATOR.exec(file)?.[1] ?? ',';
  const rows: Row[] = [];
  for (const [index, raw] of file.split(/\r\n?|\n/).entries()) {
    const text = raw.startsWith(`${HIDDEN}role,`) ? raw.slice(HIDDEN.length) : raw.trim();
    if (text === '' || /^"?#/.test(text)) continue;
    refusals.attempt(index + 1, () => {
      const cells = cellsOf(text, delimiter);
      while (cells.at(-1) === '') cells.pop();
      const type = cells.shift();
      if (type === undefined || HEADER.test(type)) return;
      // Casbin trims inside quotes too, where a spreadsheet puts the space that followed a comma.
      rows.push({
        line: index + 1,
        type,
        values: isCasbin({ type }) ? cells.map((cell) => cell.trim()) : cells,
      });
    });
  }
  return rows;
}

export const writeRow = (cells: string[]): string =>
  cells.map((cell) => (/[",]|^\s|\s$/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(', ');
