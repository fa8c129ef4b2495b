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
function isHeader(type: string, names: string[]): boolean {
  if (!/^(p_?type$|sep=)/i.test(type)) return false;
  // Casbin reads a table's values by these names, and a file's are read by position.
  if (names.some((name) => /^v\d$/i.test(name)) && names.some((name, at) => name.toLowerCase() !== `v${at}`))
    throw new BadLine('the columns must be ptype, v0, v1 and so on, in that order and with no others');
  return true;
}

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

/** Undefined for a line that holds no rule. */
function rowOf(text: string, delimiter: string): Omit<Row, 'line'> | undefined {
  if (text.includes('\r'))
    throw new BadLine('it holds a carriage return, where an editor would start a line and Casbin would not');
  if (COMMENT.test(text)) return undefined;
  const values = cellsOf(text, delimiter);
  while (values.at(-1) === '') values.pop();
  const type = values.shift();
  if (type === undefined || isHeader(type, values)) return undefined;
  if (!isCasbin({ type })) return { type, values };
  if (/[^\S \t][ \t]*"/.test(text))
    throw new BadLine('an unusual space comes before a quotation mark, which Casbin would then read as text');
  // Casbin trims inside quotes too, where a spreadsheet puts the space that followed a comma.
  return { type, values: values.map((value) => value.trim()) };
}

/** As in Casbin, a rule is one line, and blank lines and `#` comments are skipped. */
export function readRows(file: string, refusals: Refusals): Row[] {
  const delimiter = SEPARATOR.exec(file)?.[1] ?? ',';
  const rows: Row[] = [];
  for (const [index, text] of file.split(file.includes('\n') ? '\n' : '\r').entries()) {
    refusals.attempt(index + 1, () => {
      const row = rowOf(text.trim(), delimiter);
      if (row) rows.push({ line: index + 1, ...row });
    });
  }
  return rows;
}

export const writeRow = (cells: string[]): string =>
  cells.map((cell) => (/[",]|^\s|\s$/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(', ');
