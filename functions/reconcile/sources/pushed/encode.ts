import { Fault } from '../../../../shared/fault.ts';
import type { Profile, SourceSettings } from '../../model/profile.ts';
import {
  type FieldNames,
  findFieldOfColumn,
  listAmountFields,
  listDebitAndCredit,
  listShownColumns,
  normalizeName,
  resolveColumn,
  resolveFieldNames,
  resolveSourceSettings,
} from '../../model/settings.ts';
import type { SideName } from '../../model/sides.ts';
import type { Tally } from '../../model/totals.ts';
import { encodeAsTexts } from '../batch/record-encoder.ts';
import { badRow, quote } from '../faults.ts';
import type { PushedSigns } from '../input.ts';
import { addDigests, type Clue } from '../source.ts';
import { mayHoldClues } from '../table/clue-columns.ts';
import { toCheckedCsvRow } from '../table/csv-row.ts';
import { RecordReader } from '../table/record-reader.ts';
import type { TableResult } from '../table/table-result.ts';

const DIALECT = { label: 'records', unit: 'record', delimiter: ',', converted: true } as const;

/** This first column is never blank, so that a record of blanks is refused and not taken for an empty line. */
const FILLER = ' ';

/** What is stored with each batch is kept small, because a run reads all of a day's batches. */
const MAX_CLUES_OF_A_KIND = 3;
const MAX_CLUE_CHARACTERS = 100;
const MAX_MONTHS = 120;

function listRequiredFields(names: FieldNames, settings: SourceSettings): string[] {
  const needsStatus = settings.expectAbsent?.length || settings.refundedWhen?.length;
  const fields = [...names.key, ...listAmountFields(settings, names.amount), ...names.compare];
  fields.push(...Object.keys({ ...settings.where, ...settings.except }).map(normalizeName));
  if (settings.columns?.direction) fields.push('direction');
  if (needsStatus) fields.push('status');
  if (settings.time) fields.push(normalizeName(settings.time));
  return fields;
}

function toCsv(objects: Record<string, string>[], header: string[], required: string[]): string {
  const defaults = header.map((name) => (name === FILLER ? '-' : required.includes(name) ? undefined : ''));
  const columnByName = new Map<string, number>();
  const rows = objects.map((object, index) => {
    const cells: (string | undefined)[] = [...defaults];
    for (const name in object) {
      if (!columnByName.has(name)) columnByName.set(name, header.indexOf(normalizeName(name)));
      if (columnByName.get(name)! > 0) cells[columnByName.get(name)!] = object[name];
    }
    const missing = header[cells.indexOf(undefined)];
    if (missing) throw badRow(DIALECT, index + 1, 'missing_column', `there is no field ${quote(missing)}.`);
    return toCheckedCsvRow(cells as string[], DIALECT, index + 1);
  });
  return rows.join('');
}

/** Lists the objects' columns that may show a record to be no payment. */
function listColumnsWithClues(objects: Record<string, string>[], settings: SourceSettings): string[] {
  const names = new Set<string>();
  for (const object of objects) for (const name in object) names.add(name);
  return [...names]
    .map(normalizeName)
    .filter((column) => mayHoldClues(column, findFieldOfColumn(settings, column)));
}

/** The last clue that is kept stands for the records of those that are not. */
function keepFewClues(ofKind: Clue[]): Clue[] {
  const kept = ofKind
    .slice(0, MAX_CLUES_OF_A_KIND)
    .map((clue) => ({ ...clue, text: clue.text.slice(0, MAX_CLUE_CHARACTERS).toWellFormed() }));
  if (ofKind.length > kept.length) kept.at(-1)!.digest = addDigests(ofKind.slice(kept.length - 1));
  return kept;
}

function summarizeSigns({ clues, recordDays }: TableResult): PushedSigns {
  const few = [...Map.groupBy(clues, ({ kind }) => kind).values()].flatMap(keepFewClues);
  const lastDayByMonth = new Map(recordDays.toSorted().map((day) => [day.slice(0, 7), day]));
  const days = [...lastDayByMonth.values()].slice(-MAX_MONTHS);
  return { ...(few.length > 0 && { clues: few }), ...(days.length > 0 && { days }) };
}

/**
 * Encodes pushed objects for storage. They go through the reader of tables, so that every setting means the same for
 * them as for a file. An object of another day gives no record, and one that `refundedWhen` covers gives two.
 */
export function encodePushedRecords(
  objects: Record<string, string>[],
  profile: Partial<Profile>,
  side: SideName,
  date: string | undefined,
  sourceName?: string,
): { records: string[]; tally: Tally } & PushedSigns {
  if (!profile.compare) {
    const message = 'A profile that takes pushed records must name "compare", if only as [].';
    throw new Fault('invalid', 'compare_required', message);
  }
  const names = resolveFieldNames(profile);
  // A batch is too small a sample to infer the decimal mark from, because two batches could disagree.
  const settings: SourceSettings = { decimalMark: '.', ...resolveSourceSettings(profile, side, sourceName) };
  const fields = listRequiredFields(names, settings);
  // An object may have only its debit or only its credit.
  const required = fields.filter((field) => !listDebitAndCredit(settings).includes(field));
  const toColumn = (field: string): string => resolveColumn(settings, field);
  const optional = [
    'currency',
    ...listShownColumns(settings),
    ...(settings.refundTime ? [normalizeName(settings.refundTime)] : []),
  ];
  const checked = [...names.key, names.amount, ...names.compare].map(toColumn);
  const unchecked = listColumnsWithClues(objects, settings).filter((column) => !checked.includes(column));
  const header = [...new Set([FILLER, ...[...fields, ...optional].map(toColumn), ...unchecked])];

  const layout = { dialect: DIALECT, header, title: '', start: 0, line: 1 };
  const request = { names, side, date, timeZone: profile.timeZone ?? 'UTC', unchecked, comparesClues: true };
  const reader = new RecordReader(layout, settings, request);
  const records: string[] = [];
  reader.scanner.write(Buffer.from(toCsv(objects, header, required.map(toColumn))), () => {
    records.push(...encodeAsTexts(reader.readBatch()));
  });
  return { records, tally: reader.tally(), ...summarizeSigns(reader.finish()) };
}
