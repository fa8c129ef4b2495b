import writeWorkbook, { type Cell } from 'write-excel-file/node';
import type { Sheet } from './csv.ts';

export const XLSX_TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

/** The library builds the workbook in memory. */
const MAX_ROWS = 100_000;
const MAX_CELL_CHARACTERS = 32_767;

function cellOf(text: string, number: boolean | undefined): Cell {
  if (text === '') return null;
  // A spreadsheet keeps 15 digits, so a longer amount stays exact only as text.
  const [, whole, decimals = ''] = (number && /^-?(\d+)(?:\.(\d+))?$/.exec(text)) || [];
  if (!whole || whole.length + decimals.length > 15) {
    return { value: text.slice(0, MAX_CELL_CHARACTERS), type: String, format: '@' };
  }
  return {
    value: Number(text),
    type: Number,
    format: decimals ? `#,##0.${'0'.repeat(decimals.length)}` : '0',
  };
}

export function workbook(sheets: Record<string, Sheet>): Promise<Buffer> {
  const contents = Object.entries(sheets).map(([sheet, { headings, rows }]) => {
    const data: Cell[][] = [headings.map(({ name }) => ({ value: name, fontWeight: 'bold' }))];
    for (const row of rows) {
      if (data.length > MAX_ROWS) {
        data.push([
          { value: `This sheet stops at ${MAX_ROWS} rows. The CSV file has them all.`, fontWeight: 'bold' },
        ]);
        break;
      }
      data.push(row.map((text, at) => cellOf(text, headings[at]!.number)));
    }
    const columns = headings.map(({ name, number }) => ({
      width: Math.max(name.length + 2, number ? 14 : 24),
    }));
    return { sheet, data, columns, stickyRowsCount: 1 };
  });
  return writeWorkbook(contents).toBuffer();
}
