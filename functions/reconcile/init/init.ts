import { basename } from 'node:path';
import { formatThousands } from '../model/money.ts';
import type { Profile, SourceSettings } from '../model/profile.ts';
import { NEARLY_ALL } from '../model/sampling.ts';
import { mapSides, SIDES, type Sides } from '../model/sides.ts';
import { quote } from '../sources/faults.ts';
import { watchFiles } from '../sources/files/bytes.ts';
import type { ByteInput } from '../sources/input.ts';
import { type Ask, Choices, type OpenChoice, toProfile } from './choices.ts';
import { chooseCurrency, guessCurrency } from './currencies.ts';
import { askForKey, fitTables } from './fit.ts';
import { sampleByLikeliestKeys } from './key-pairs.ts';
import { chooseSigns } from './signs.ts';
import { chooseOurStatus, chooseTheirStatus } from './statuses.ts';
import { countWhere, formatShare, getRowsByKey, listFreeColumns, pairRows, type Table } from './table.ts';
import { chooseBookingDate, chooseTime, findDayZone } from './times.ts';

export type InitJob = Sides<ByteInput[]> & {
  /** What must be known before a file can be read at all, such as its encoding. */
  settings?: Pick<SourceSettings, 'encoding' | 'decimalMark' | 'sheet'>;
  ask?: Ask | undefined;
};

export type InitResult = {
  profile: Partial<Profile>;
  /** One sentence for each choice that was made. */
  evidence: string[];
  open: OpenChoice[];
  /** The one day that their files are of, if ours also cover others. */
  date?: string;
};

/** The files of a side that has several become its sources, named after their provider or their file. */
function nameSources(tables: Table[]): void {
  if (tables.length < 2) return;
  for (const [at, table] of tables.entries()) {
    const stem = /[a-z][a-z_-]{0,29}/
      .exec(basename(table.label).split('.')[0]!.toLowerCase())?.[0]
      .replace(/[_-]+$/, '');
    const name = table.name ?? table.format?.name ?? stem ?? 'file';
    table.name = tables.slice(0, at).some((other) => other.name === name) ? `${name}-${at + 1}` : name;
  }
}

function describeTable({ side, label, format, rowCount, rows }: Table): string {
  const size = `${formatThousands(rowCount)} ${rowCount === 1 ? 'row' : 'rows'}`;
  const sampled = rows.length < 0.9 * rowCount ? '. The counts below are of a sample' : '';
  return `${side === 'ours' ? 'Ours' : 'Theirs'}: ${label}, ${format ? `in the format ${format.name}, ` : ''}${size}${sampled}.`;
}

/** Fits each file to one of the other side. Returns false if the tables have no amount. */
async function fitAll({ ours, theirs }: Sides<Table[]>, choices: Choices): Promise<boolean> {
  let hasAmount = true;
  for (const our of ours) {
    for (const their of theirs.toSorted((a, b) => b.rowCount - a.rowCount)) {
      if (our.key && their.key) continue;
      if ((await fitTables({ ours: our, theirs: their }, choices)) === 'noAmount') hasAmount = false;
    }
  }
  for (const table of [...ours, ...theirs]) if (!table.key) await askForKey(table, choices);
  if (!hasAmount) choices.decide('Amount: neither table has a column of numbers, so there is none.');
  return hasAmount;
}

/** Columns of the same name are compared by default. Those that hold different things, as `id` may, must not be. */
function chooseCompared({ ours, theirs }: Sides<Table[]>, choices: Choices): string[] | undefined {
  const agreeing = new Set<string>();
  const differing = new Set<string>();
  for (const our of ours) {
    for (const their of theirs.filter(({ isStatement }) => !isStatement && !our.isStatement)) {
      const pairs = pairRows(getRowsByKey(our), getRowsByKey(their));
      const shared = listFreeColumns(our).filter((column) => listFreeColumns(their).includes(column));
      const settled = ['status', 'amount', ...(our.keyFields ?? ['order_no'])];
      for (const column of shared.filter((name) => !settled.includes(name))) {
        const same = countWhere(pairs, (pair) =>
          pair.theirs.some((row) => row[column] === pair.ours[0]![column]),
        );
        const isDifferent = pairs.length >= 5 && same <= (1 - NEARLY_ALL) * pairs.length;
        (isDifferent ? differing : agreeing).add(column);
        const verdict = isDifferent
          ? 'so they hold different things and it is not compared'
          : 'and it is compared';
        choices.decide(
          `Both sides have ${quote(column)}. It agrees for ${formatShare(same, pairs.length)} shared keys, ${verdict}.`,
        );
      }
    }
  }
  if (differing.size === 0) return undefined;
  // A field in `compare` is required of every source.
  const has = (table: Table, field: string): boolean =>
    table.columns.includes(field) || Boolean(table.settings.columns?.[field]);
  return ['status', ...agreeing].filter((field) => [...ours, ...theirs].every((table) => has(table, field)));
}

/** Works out a profile from the data of both sides. It writes nothing. */
export async function init(job: InitJob): Promise<InitResult> {
  const checkFilesUnchanged = watchFiles([...job.ours, ...job.theirs]);
  const inputs = SIDES.flatMap((side) =>
    job[side].map((input) => ({ side, input, settings: job.settings ?? {} })),
  );
  const all = await sampleByLikeliestKeys(inputs).finally(checkFilesUnchanged);
  const tables = mapSides((side) => all.filter((table) => table.side === side));
  const choices = new Choices(job.ask);
  for (const side of SIDES) nameSources(tables[side]);
  for (const table of all) {
    choices.decide(describeTable(table));
    guessCurrency(table);
  }

  const hasAmount = await fitAll(tables, choices);
  await chooseSigns(all, choices);
  const fitted = mapSides((side) => tables[side].filter(({ key, amount }) => key && amount));
  const plain = mapSides((side) => fitted[side].filter(({ isStatement }) => !isStatement));
  for (const table of plain.ours) await chooseCurrency(table, fitted.theirs, choices);
  for (const table of plain.theirs) await chooseCurrency(table, fitted.ours, choices);

  const timeZone = findDayZone(tables.theirs);
  let date: string | undefined;
  for (const our of fitted.ours)
    for (const their of fitted.theirs)
      if (!our.settings.time) date = chooseTime(our, their, timeZone ?? 'UTC', choices) ?? date;
  for (const table of plain.theirs)
    if (table.hasReferences && !table.settings.time) chooseBookingDate(table, choices);
  if (timeZone) choices.decide(`Days are cut in ${timeZone}, as the provider cuts them.`);
  else if (all.some(({ settings }) => settings.time))
    choices.decide('Days are cut in UTC. If theirs are not, set "timeZone".');

  for (const table of plain.theirs) await chooseTheirStatus(table, choices);
  if (fitted.theirs.length > 0)
    for (const table of plain.ours) await chooseOurStatus(table, fitted.ours, fitted.theirs, choices);
  const compare = chooseCompared(tables, choices);

  const described = all.filter(({ name, settings }) => name || Object.keys(settings).length > 0);
  const profile = {
    ...(choices.key && { key: choices.key }),
    ...(!hasAmount && { amount: false as const }),
    ...(compare && { compare }),
    ...(timeZone && { timeZone }),
    ...toProfile(described.map((table) => [table, table.settings])),
  };
  return { profile, evidence: choices.evidence, open: choices.open, ...(date && { date }) };
}
