import { cellsOf, type Entry } from '../read/canonical.ts';
import { momentOf } from '../read/time.ts';
import type { Rules } from './comparison.ts';

/** The values of `rules.compare`. */
export const valuesOf = (entry: Entry, rules: Rules): string[] =>
  cellsOf(entry.text).slice(rules.key.length + 2, -1);

/** One spelling for a time, and for a line break, however the file was saved. */
function comparable(value: string): string {
  const moment = /^\d{1,4}[-/.年]\w+[-/.月]\d/.test(value) && /\d{4}/.test(value) && momentOf(value);
  if (!moment) return value.includes('\r') ? value.replace(/\r\n?/g, '\n') : value;
  return moment.offset === undefined ? `\0${moment.clock}` : `\0${moment.clock - moment.offset}Z`;
}

/** Equal for records of a key that agree in everything but, perhaps, the amount. */
export const signatureOf = (entry: Entry, rules: Rules): string =>
  JSON.stringify([rules.comparesCurrency && entry.currency, valuesOf(entry, rules).map(comparable)]);

export function differingFields(
  ours: Entry,
  theirs: Entry,
  rules: Rules,
  a = cellsOf(ours.text),
  b = cellsOf(theirs.text),
): string[] {
  const fields = ours.amount === theirs.amount ? [] : [rules.amount];
  if (rules.comparesCurrency && ours.currency !== theirs.currency) fields.push('currency');
  const first = rules.key.length + 2;
  for (let at = first; at < a.length - 1; at++) {
    if (a[at] !== b[at] && comparable(a[at]!) !== comparable(b[at]!)) fields.push(rules.compare[at - first]!);
  }
  if (ours.absent && !fields.includes('status')) fields.push('status');
  return fields;
}
