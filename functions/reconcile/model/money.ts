import { decimalsOf } from './currency.ts';

/** An exact amount of money, in units of 10^-18. */
export type Amount = bigint;

/** Decimal text by currency. */
export type Totals = Record<string, string>;

/** The number of decimals that an amount keeps. */
export const SCALE = 18;

/** Reads plain decimal text, such as `-19.9`. */
export function parseDecimal(decimal: string): Amount {
  const point = decimal.indexOf('.');
  if (point < 0) return BigInt(decimal) * 10n ** 18n;
  return BigInt(decimal.slice(0, point) + decimal.slice(point + 1).padEnd(SCALE, '0'));
}

export const sumAmounts = (amounts: Amount[]): Amount =>
  amounts.reduce((total, amount) => total + amount, 0n);

export const abs = (amount: Amount): Amount => (amount < 0n ? -amount : amount);

/** Writes the shortest text that is exact. */
export function formatDecimal(amount: Amount): string {
  if (amount === 0n) return '0';
  const digits = String(abs(amount)).padStart(SCALE + 1, '0');
  const point = digits.length - SCALE;
  let end = digits.length;
  while (end > point && digits.charCodeAt(end - 1) === 0x30) end--;
  return (
    (amount < 0n ? '-' : '') + digits.slice(0, point) + (end > point ? `.${digits.slice(point, end)}` : '')
  );
}

/** Writes an amount exactly, with at least the decimals of its currency. */
export function formatMoney(amount: Amount, currency: string): string {
  const text = formatDecimal(amount);
  const decimals = decimalsOf(currency);
  const point = text.indexOf('.');
  if (point >= 0) return text.padEnd(point + 1 + decimals, '0');
  return decimals === 0 ? text : `${text}.${'0'.repeat(decimals)}`;
}

/** Groups the thousands of a count or of exact decimal text. */
export function formatThousands(figure: string | number): string {
  const text = String(figure);
  return /\d{4}/.test(text) ? text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ',')) : text;
}

/** Exact sums, kept apart by currency. */
export class Sums extends Map<string, Amount> {
  add(currency: string, amount: Amount): this {
    return this.set(currency, this.of(currency) + amount);
  }

  addAll(amounts: Map<string, Amount>): this {
    for (const [currency, amount] of amounts) this.add(currency, amount);
    return this;
  }

  addTotals(totals: Totals): this {
    for (const [currency, text] of Object.entries(totals)) this.add(currency, parseDecimal(text));
    return this;
  }

  of(currency: string): Amount {
    return this.get(currency) ?? 0n;
  }

  totals(): Totals {
    return Object.fromEntries(
      [...this.keys()].sort().map((code) => [code, formatMoney(this.of(code), code)]),
    );
  }
}
