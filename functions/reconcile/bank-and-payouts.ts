import { Fault } from '../../shared/fault.ts';
import { sum } from '../../shared/lists.ts';
import type { BankFacts } from './match/comparison.ts';
import { type CountedStatement, getBankDate } from './model/bank.ts';
import type { Profile } from './model/profile.ts';
import { type FieldNames, resolveFieldNames, resolveSourceSettings } from './model/settings.ts';
import { mapSides, SIDES, type SideName, type Sides } from './model/sides.ts';
import { type Budget, tooManyDifferences } from './prefilter/budget.ts';
import type { ReadSource } from './prefilter/prefilter.ts';
import { tallyRecords } from './sources/bank/bank-source.ts';
import { findGaps } from './sources/bank/chain.ts';
import { checkPages } from './sources/bank/pages.ts';
import type { Statement, StatementFile } from './sources/bank/statement.ts';
import { toBankSource } from './sources/bank/table.ts';
import { badFile } from './sources/faults.ts';
import { findFormat } from './sources/formats/index.ts';
import { hasEitherSign, joinPayoutReports, toPayoutSource } from './sources/payouts/payout-source.ts';
import type { Source } from './sources/source.ts';

// Bank statements and payouts share no key with the other side, so they bypass the prefilter and are read here.

export type StatementJob = {
  profile: Partial<Profile>;
  /** The day to reconcile. Without one, the records of every day are compared. */
  date?: string | undefined;
  /** Only a run that has a ledger has this. It gives the statements of other days that may overlap these. */
  findCounted?: ((statements: Statement[]) => Promise<CountedStatement[]>) | undefined;
};

/** Tells whether a plain table of theirs is a bank's. A `reference` that both sides have is an ordinary field. */
function isBankTable(profile: Partial<Profile>, name: string | undefined, ours: Source[]): boolean {
  if (profile.match === 'payouts') return true;
  const { key, compare } = resolveFieldNames(profile);
  const isField = [...key, ...compare].includes('reference');
  if (isField || !resolveSourceSettings(profile, 'theirs', name).columns?.reference) return false;
  return !ours.some(({ fields }) => fields?.includes('reference'));
}

/** Names the fields by which a source's header is found. A bank's table has a reference in place of the key. */
export function chooseNames(
  profile: Partial<Profile>,
  side: SideName,
  name: string | undefined,
  ours: Source[],
): FieldNames {
  const names = resolveFieldNames(profile);
  return side === 'theirs' && isBankTable(profile, name, ours) ? { ...names, key: ['reference'] } : names;
}

function refuseSettings(source: Source, side: SideName, profile: Partial<Profile>): void {
  const { name, label } = source;
  const settings = resolveSourceSettings(profile, side, name);
  const unusable = (['negate', 'where', 'except'] as const).find(
    (setting) => settings[setting] && !(setting === 'negate' && hasEitherSign(source)),
  );
  if (!unusable) return;
  const cause = `"${unusable}" works on plain rows, which this is not read as. To leave bank lines out, use "setApart".`;
  throw badFile(label, 'wrong_setting', cause);
}

/** Refuses a report that only a run of payouts can read. */
function refusePayoutReport({ label, tables }: Source): void {
  const { onlyPayouts: report, wanted } = findFormat(tables?.[0]?.layout.provider) ?? {};
  const message = `${label}: this is ${report}. Give ${wanted}. To check payouts against the bank, use --payouts.`;
  if (report) throw new Fault('invalid', 'wrong_report', message, { report });
}

/** Gives a source as the profile wants it read: as payouts, as a bank's statement, or as it is. */
export function adaptSource(
  source: Source,
  side: SideName,
  ours: Source[],
  { profile, date }: StatementJob,
): Source {
  const { timeZone = 'UTC', match } = profile;
  const { label, tables: [table] = [] } = source;
  // A source without fields means that someone marked the day as having no trades.
  if (!source.fields) return source;
  if (source.readStatements) {
    if (side === 'ours')
      throw badFile(label, 'wrong_report', 'this is a bank statement. Give it as theirs, after ours.');
    refuseSettings(source, side, profile);
    return source;
  }
  if (match === 'payouts' && side === 'ours') {
    refuseSettings(source, side, profile);
    return toPayoutSource(source, timeZone);
  }
  if (side === 'theirs' && table && !table.layout.provider && isBankTable(profile, source.name, ours)) {
    // Orders are matched without dates, so their bank's table may have none.
    const defaultDate = match === 'payouts' ? undefined : (date ?? '');
    return toBankSource(source, table, { names: resolveFieldNames(profile), timeZone, defaultDate });
  }
  if (match === 'payouts')
    throw badFile(
      label,
      'wrong_report',
      'this is not a bank statement. Give the providers as ours, and the bank as theirs.',
    );
  refusePayoutReport(source);
  return source;
}

/** Reads the sources that have statements. A line that two of them have is counted once. */
export async function readStatementSources(
  sources: Sides<Source[]>,
  { profile, date, findCounted }: StatementJob,
  budget: Budget,
): Promise<{ read: Sides<ReadSource[]>; bank: BankFacts }> {
  const files = mapSides(() => new Map<Source, StatementFile>());
  const statements = mapSides((): Statement[] => []);
  for (const side of SIDES) {
    let count = 0;
    for (const source of sources[side]) {
      const file = await source.readStatements!();
      files[side].set(source, file);
      statements[side] = statements[side].concat(file.statements);
      for (const { records } of file.statements) count += records.length;
      if (count > budget.recordsInFull) throw tooManyDifferences(budget);
    }
  }
  joinPayoutReports(statements.ours);
  checkPages(statements.theirs);

  // This needs node:crypto, without which other runs start sooner.
  const { dropRepeats, identifyRecord } = await import('./sources/bank/overlap.ts');
  const ofOtherDays = (await findCounted?.([...statements.ours, ...statements.theirs])) ?? [];
  const counted = [...ofOtherDays];
  const isOneDay = date !== undefined && profile.match !== 'payouts';
  function countSource(source: Source, file: StatementFile): ReadSource {
    const fresh = file.statements.flatMap((statement) => {
      const { records: _records, paging: _paging, ...coverage } = statement;
      const records = dropRepeats(statement, counted);
      let identities: string[] | undefined;
      counted.push({ ...coverage, identify: () => (identities ??= records.map(identifyRecord)) });
      return records;
    });
    // With a ledger, a line of another day waits there for its order. Without one, it would be a false difference.
    const records = isOneDay && !findCounted ? fresh.filter((record) => getBankDate(record) === date) : fresh;
    const repeated = sum(file.statements.map(({ records }) => records.length)) - fresh.length;
    const tally = {
      ...tallyRecords(source, file, records),
      otherDays: fresh.length - records.length,
      ...(repeated > 0 && { repeated }),
    };
    // A table shows only the days that have lines, and a payout reaches the bank after its own day.
    const showsItsDays = source.columns.length === 0 && files.theirs.has(source) && (isOneDay || findCounted);
    const statementDays = showsItsDays ? file.statements.flatMap(({ from, to }) => [from, to]) : [];
    const recordDays = [...new Set(fresh.map(getBankDate))];
    return { source, records, tallies: [tally], recordDays, statementDays, clues: file.clues };
  }
  const read = mapSides((side) => [...files[side]].map(([source, file]) => countSource(source, file)));

  const withoutBalances = statements.theirs.filter(({ balances }) => !balances).map(({ source }) => source);
  const bank = {
    counted: counted.slice(ofOtherDays.length),
    gaps: findGaps(statements.theirs).map(({ gap }) => gap),
    otherGaps: 0,
    unchained: findCounted ? [...new Set(withoutBalances)] : [],
  };
  return { read, bank };
}
