// A workbook stores every number and date as a double. Only the cell's number format says what a person saw.

/** Turns a stored number into text. `isComputed` is set for the result of a formula. */
export type FormatNumber = (stored: number, isComputed: boolean) => string;

/** The formats that a workbook uses without listing them, as far as they matter here. */
const BUILT_IN: [firstId: number, lastId: number, code: string][] = [
  [1, 1, '0'],
  [2, 2, '0.00'],
  [3, 3, '0'],
  [4, 4, '0.00'],
  [5, 6, '0'],
  [7, 8, '0.00'],
  [14, 22, 'yyyy-mm-dd'],
  [27, 36, 'yyyy-mm-dd'],
  [37, 38, '0'],
  [39, 40, '0.00'],
  [41, 42, '0'],
  [43, 44, '0.00'],
  [45, 47, 'yyyy-mm-dd'],
  [50, 58, 'yyyy-mm-dd'],
];

const DAY_SECONDS = 86_400;
/** The General format names no decimals, so floating-point error in a formula's result is looked for past this many. */
const GENERAL_DECIMALS = 6;

export const findBuiltInFormat = (id: number): string =>
  BUILT_IN.find(([firstId, lastId]) => firstId <= id && id <= lastId)?.[2] ?? 'General';

/** A spreadsheet keeps 15 digits. A longer number has lost some, so it is written with an exponent to show that. */
function formatSignificantDigits(stored: number): string {
  const shortest = String(stored);
  if (shortest.length <= 15 && Math.abs(stored) < 1e15) return shortest;
  const number = Number(stored.toPrecision(15));
  return Math.abs(number) >= 1e15 ? number.toExponential().toUpperCase() : String(number);
}

/** Rounds only where that removes floating-point error. A real digit that the format hides is still money. */
function removeFloatError(stored: number, decimals: number): number {
  const rounded = Number(stored.toFixed(decimals));
  return Math.abs(stored - rounded) < 10 ** -Math.max(9, decimals + 4) ? rounded : stored;
}

function formatDate(serial: number, startsIn1904: boolean): string {
  const start = startsIn1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
  const clock = new Date(start + Math.round(serial * DAY_SECONDS) * 1000);
  // `toJSON` gives null for a number that is too large to be a date. That number is left as it is.
  const text = (clock.toJSON() ?? String(serial)).slice(0, 19);
  // A time without a date must not read as a day in 1899, which a run would leave out as another day.
  if (serial >= 0 && serial < 1) return text.slice(11);
  return text.replace('T00:00:00', '').replace('T', ' ');
}

export function parseNumberFormat(code: string, startsIn1904: boolean): FormatNumber {
  // Quoted text, escaped characters, padding, colours and locales say nothing about the number.
  const [pattern = ''] = code.replace(/"[^"]*"|[\\_*].|\[[^\]]*\]|General|G\/\p{L}+/giu, '').split(';');
  if (/[ymdhs]/i.test(pattern)) return (stored) => formatDate(stored, startsIn1904);

  const decimals = /[0#]/.test(pattern)
    ? Math.min(15, /\.([0#?]+)/.exec(pattern)?.[1]?.length ?? 0)
    : undefined;
  const width = /^0+$/.test(pattern) ? pattern.length : 0;
  return (stored, isComputed) => {
    if (Number.isInteger(stored) && stored >= 0 && stored < 1e15) return String(stored).padStart(width, '0');
    const shown = decimals ?? (isComputed ? GENERAL_DECIMALS : undefined);
    return formatSignificantDigits(shown === undefined ? stored : removeFloatError(stored, shown));
  };
}
