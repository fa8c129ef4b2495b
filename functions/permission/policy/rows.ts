import { parse } from 'csv-parse/sync';
import { BadLine, type Refusals } from './refusals.ts';

export interface Row {
  line: number;
  type: string;
  values: string[];
}

/** The type of a line that Casbin takes for a comment. Without it, a role that nobody holds would come back as a user. */
export const UNHELD_ROLE = '#tallyset role';
const COMMENT = /^"?#(?!tallyset role\b)/i;

/** What follows the type of the first rule. Spreadsheets save with other separators than Casbin's comma. */
const SEPARATOR = /^[\uFEFF ]*"?(?:p|g|#tallyset role|role|grant|allow|deny)"? *([,;\t|])/im;

/** The column names of Casbin's database table, and a spreadsheet's hint at its separator. */
const HEADER = /^(p_?type$|sep=)/i;

export const isCasbin = ({ type }: Pick<Row, 'type'>): boolean => ['p', 'g', UNHELD_ROLE].includes(type);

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
  for (const [index, raw] of file.split(file.includes('\n') ? '\n' : '\r').entries()) {
    refusals.attempt(index + 1, () => {
      const text = raw.trim();
      if (text.includes('\r'))
        throw new BadLine(
          'it holds a carriage return, where an editor would start a line and Casbin would not',
        );
      if (COMMENT.test(text)) return;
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
