import type { CountedStatement, Gap } from '../model/bank.ts';
import type { Differences, RuleName } from '../model/difference.ts';
import type { Profile, SourceSettings } from '../model/profile.ts';
import type { MoneyRecord } from '../model/record.ts';
import type { FieldNames } from '../model/settings.ts';
import type { Sides } from '../model/sides.ts';
import type { SourceTally } from '../model/totals.ts';

/** What the rules need to know about a run. */
export type MatchSettings = FieldNames &
  Pick<Profile, 'tolerance' | 'group'> &
  Pick<SourceSettings, 'dateOrder'> & {
    /** When every source names currencies, a blank one is a difference too. */
    everySourceHasCurrency: boolean;
    /** The columns that the report shows for each side, and that no rule looks at. */
    shown?: Sides<string[]>;
  };

/** Records that settle each other, and the rule that says so. */
export type Match = Sides<MoneyRecord[]> & { rule: RuleName };

/** A field that went unchecked for some or all records. */
export type NotCompared = {
  field: string;
  /** The labels of the sources that lack it. Empty when it is the profile that leaves it out. */
  sources: string[];
  /** The column that probably holds it. Where there is one, a green verdict is in doubt. */
  column?: string;
  /** Says all of this, and what to do about it, in whole sentences. */
  message: string;
  /** The message in other languages, by their tag. */
  translations?: Record<string, string>;
};

/** What a run knows of the bank statements that it read. */
export type BankFacts = {
  counted: CountedStatement[];
  /** Statements that are missing before one of this run's, and how many are missing elsewhere in the ledger. */
  gaps: Gap[];
  otherGaps: number;
  /** The sources that have no balances, in a run that would otherwise follow them from day to day. */
  unchained: string[];
};

/** The result of comparing two sides. */
export type Comparison = {
  date: string | undefined;
  settings: MatchSettings;
  sources: Sides<SourceTally[]>;
  /** The fields that were compared wherever both records had them. */
  compared: string[];
  notCompared: NotCompared[];
  /** How many pairs the rule `equal` matched. There may be millions, so they are only counted. */
  equal: number;
  /** What the other rules matched. */
  matches: Match[];
  /** In order of key. Those of bank lines and fees come last. */
  differences: Differences;
  /** The CSV rows of `differences` and `matches`, if the threads wrote them. The first are valid only while `differences` is packed. */
  csvRows?: Record<'differences' | 'settled', Uint8Array[]> | undefined;
  checksFees: boolean;
  /** Only a run with bank statements or payouts has this. */
  bank?: BankFacts | undefined;
};

/** The part of a comparison that matching gives. */
export type MatchResult = Pick<Comparison, 'equal' | 'matches' | 'differences' | 'csvRows'>;
