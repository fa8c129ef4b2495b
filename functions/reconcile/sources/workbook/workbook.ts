import { posix } from 'node:path';
import { badFile, quote, tooLarge } from '../faults.ts';
import type { Archive, Reserve } from '../files/zip.ts';
import type { StreamInput } from '../input.ts';
import { type FormatNumber, findBuiltInFormat, parseNumberFormat } from './number-format.ts';
import { readXml, walkXml, type XmlVisitor } from './xml.ts';

export type Sheet = { name: string; file: StreamInput };

/** The sheets of an XLSX file, with the texts and number formats that their cells refer to by index. */
export type Workbook = { label: string; sheets: Sheet[]; texts: string[]; formats: FormatNumber[] };

/** A row that has values. A cell without one is a hole in `cells`. */
export type SheetRow = { number: number; cells: string[] };

/** The memory that the shared texts take, for each byte of their XML. */
const MEMORY_PER_BYTE = 3;
const MAX_ROWS = 1_048_576;
const MAX_CELLS = 50_000_000;
/** A program may save a formula without its result. As a blank, it would pass for zero or for an empty row. */
const NOT_CALCULATED = '#NOT_CALCULATED!';

/** A workbook writes a control character as `_x000D_`. */
const unescapeText = (text: string): string =>
  text.length >= 7 && text.includes('_x')
    ? text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    : text;

/** Collects the value of a cell or of a shared text. Formulas and phonetic guides (`rPh`) are not part of it. */
class ValueCollector implements XmlVisitor {
  private value = '';
  private isInValue = false;
  private isInPhonetics = false;

  open(name: string): void {
    if (name === 'rPh') this.isInPhonetics = true;
    this.isInValue = !this.isInPhonetics && (name === 'v' || name === 't');
  }

  close(name: string): void {
    if (name === 'rPh') this.isInPhonetics = false;
    this.isInValue = false;
  }

  text(text: string): void {
    if (this.isInValue) this.value += text;
  }

  take(): string {
    const { value } = this;
    this.value = '';
    return unescapeText(value);
  }
}

async function readSharedTexts(file: StreamInput | undefined): Promise<string[]> {
  const texts: string[] = [];
  const collector = new ValueCollector();
  await readXml(file, {
    open: (name) => collector.open(name),
    text: (text) => collector.text(text),
    close(name) {
      collector.close(name);
      if (name === 'si') texts.push(collector.take());
    },
  });
  return texts;
}

async function readFormats(file: StreamInput | undefined, startsIn1904: boolean): Promise<FormatNumber[]> {
  const codes = new Map<number, string>();
  const ids: number[] = [];
  let section = '';
  await readXml(file, {
    open(name, readAttributes, decode) {
      const { numFmtId = '0', formatCode = '' } = readAttributes();
      if (/^(numFmts|cellStyleXfs|cellXfs|dxfs)$/.test(name)) section = name;
      if (name === 'numFmt' && section === 'numFmts') codes.set(Number(numFmtId), decode(formatCode));
      if (name === 'xf' && section === 'cellXfs') ids.push(Number(numFmtId));
    },
  });
  // A cell that names no style has the first, even in a workbook that lists none.
  return (ids.length > 0 ? ids : [0]).map((id) =>
    parseNumberFormat(codes.get(id) ?? findBuiltInFormat(id), startsIn1904),
  );
}

export async function readWorkbook({ label, members }: Archive, reserve: Reserve): Promise<Workbook> {
  const findFile = (path: string): StreamInput | undefined =>
    members.find(({ fileName }) => `/${fileName}` === posix.resolve('/xl', path));
  // Each file is listed under its id, and under its kind, such as `styles`.
  const files = new Map<string | undefined, StreamInput | undefined>();
  await readXml(findFile('_rels/workbook.xml.rels'), {
    open(_name, readAttributes, decode) {
      const { Id, Type = '', Target } = readAttributes();
      for (const name of Target ? [Id, posix.basename(Type)] : []) files.set(name, findFile(decode(Target!)));
    },
  });

  const sheets: Sheet[] = [];
  let startsIn1904 = false;
  await readXml(findFile('workbook.xml'), {
    open(element, readAttributes, decode) {
      const attributes = readAttributes();
      if (element === 'workbookPr') startsIn1904 ||= /^(1|true)$/.test(attributes.date1904 ?? '');
      if (element !== 'sheet') return;
      const name = decode(attributes.name ?? '');
      const file = files.get(Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1]);
      if (!file) throw badFile(label, 'bad_archive', `the workbook lacks its sheet ${quote(name)}.`);
      sheets.push({ name, file });
    },
  });

  const textFile = files.get('sharedStrings') ?? findFile('sharedStrings.xml');
  reserve(MEMORY_PER_BYTE * (textFile?.size ?? 0), label);
  const formats = await readFormats(files.get('styles') ?? findFile('styles.xml'), startsIn1904);
  return { label, sheets, texts: await readSharedTexts(textFile), formats };
}

/** Gives 0 for `A7`, and 27 for `AB7`. */
function findColumn(reference: string): number {
  let column = 0;
  for (let at = 0; at < 3 && reference.charCodeAt(at) >= 65; at++)
    column = 26 * column + reference.charCodeAt(at) - 64;
  return column - 1;
}

/** Streams the rows of a sheet as text, some at a time. */
export async function* readRows(
  { label, texts, formats }: Workbook,
  { file }: Sheet,
): AsyncGenerator<SheetRow[]> {
  const rows: SheetRow[] = [];
  const collector = new ValueCollector();
  let row: SheetRow = { number: 0, cells: [] };
  let cell: Record<string, string | undefined> = {};
  let column = -1;
  let widest = 0;
  let isComputed = false;

  function formatCell(stored: string): string {
    const { t: type = 'n', s: style = 0 } = cell;
    if (type === 'b') return String(stored === '1');
    if (type === 's') {
      const text = texts[Number(stored)];
      if (text !== undefined) return text;
      throw badFile(label, 'bad_archive', `the workbook lacks a text of row ${row.number}.`);
    }
    if (type !== 'n' || !Number.isFinite(Number(stored))) return stored;
    return (formats[Number(style)] ?? formats[0]!)(Number(stored), isComputed);
  }

  function endRow(): void {
    if (row.cells.length === 0) return;
    widest = Math.max(widest, row.cells.length);
    if (!(row.number <= MAX_ROWS && row.number * widest <= MAX_CELLS))
      throw tooLarge(`${label} spans more than the limit of 50 million cells. Save it as CSV.`);
    rows.push(row);
  }

  const visitor: XmlVisitor = {
    open(name, readAttributes) {
      collector.open(name);
      if (name === 'c') {
        cell = readAttributes();
        column = cell.r ? findColumn(cell.r) : column + 1;
        isComputed = false;
      } else if (name === 'f') isComputed = true;
      else if (name === 'row') {
        row = { number: Number(readAttributes().r ?? row.number + 1), cells: [] };
        column = -1;
      }
    },
    text: (text) => collector.text(text),
    close(name) {
      collector.close(name);
      if (name === 'row') endRow();
      const stored = name === 'c' && collector.take();
      if (stored) row.cells[column] = formatCell(stored);
      else if (name === 'c' && isComputed && cell.t !== 'str') row.cells[column] = NOT_CALCULATED;
    },
  };
  for await (const _ of walkXml(file, visitor)) yield rows.splice(0);
}
