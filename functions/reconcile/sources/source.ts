import type { MoneyRecord } from '../model/record.ts';
import type { FieldNames } from '../model/settings.ts';
import type { SideName } from '../model/sides.ts';
import type { SourceTally } from '../model/totals.ts';
import type { StatementFile } from './bank/statement.ts';
import type { TableFile } from './table/table-file.ts';

/** What a run asks of one source. It is plain data, so that it can go to another thread. */
export type ReadRequest = {
  /** `compare` lists only the fields that this source is to give. */
  names: FieldNames;
  side?: SideName;
  date: string | undefined;
  timeZone: string;
  /** The columns of a plain table that may go uncompared, and are searched for clues. */
  unchecked?: string[];
  /** Both sides may have clues. They are then compared, so each needs its `digest`. */
  comparesClues?: boolean;
};

/** A sign that some rows are not what they were read as. `text` is what the column says in them. */
export type Clue = {
  kind:
    | 'failed'
    | 'refundedStatus'
    | 'refund'
    | 'debit'
    | 'refundedAmount'
    | 'refundTime'
    | 'capturedAmount'
    /** Every amount has a mark such as DR beside it. */
    | 'debitMark'
    /** `text` is the row's day. */
    | 'farDay'
    /** `text` is the id of a payout. */
    | 'guessedSign'
    /** This is no sign itself. It tells that the amounts have signs. */
    | 'negative';
  column: string;
  text: string;
  /** The 32-bit sum of a CRC-32 of each record that has this clue. Pushed batches store it, so it must not change. */
  digest?: number | undefined;
};

/** Gives the digest of the records of all these clues, if each has one. */
export const addDigests = (clues: Clue[]): number | undefined =>
  clues.every(({ digest }) => digest !== undefined)
    ? clues.reduce((total, { digest }) => (total + digest!) >>> 0, 0)
    : undefined;

/** What a source knows once it has been read to its end and has passed its own control totals. */
export type ReadResult = {
  /** One for each of its files. */
  tallies: SourceTally[];
  /** The days in the column that the profile names as `time`. */
  recordDays: string[];
  /** The days that a statement shows itself to be of. The list may stop early once it has the run's day. */
  statementDays: string[];
  clues?: Clue[] | undefined;
};

/** A column of a file, with its first few values. */
export type ColumnSample = { name: string; examples: string[] };

/** Anything that gives records: a table, a statement in any syntax, or what was pushed. */
export type Source = {
  /** Its name among the profile's `sources`, if it has one. */
  name: string | undefined;
  label: string;
  format: string;
  /**
   * The fields that it offers, with `currency` if it names currencies. Undefined for a source that has
   * neither records nor columns, and so does not affect what is compared.
   */
  fields: string[] | undefined;
  /** Its columns, if it has any, from which messages suggest where a missing field may be. */
  columns: ColumnSample[];
  /** The sign, such as `$`, beside its first amounts, if it names no currencies. */
  currencySign?: string | undefined;
  /** A guess, for progress and for refusing early what cannot fit. */
  estimatedRecords: number;
  /**
   * Hands over its records, some at a time, and throws if they disagree with its control totals. It may be called
   * twice, and must then give the same records in the same order.
   */
  read(request: ReadRequest, onRecords: (records: MoneyRecord[]) => void): Promise<ReadResult>;
  /**
   * A source may leave out records that it knows to be equal on both sides, and still count them in its tally. It then
   * says here which of the records that it gave have the key and amount of one that it left out.
   */
  findRepeats?(records: MoneyRecord[]): Promise<MoneyRecord[]>;
  /** Only bank statements and payouts have this. A run reads them through it, and not through `read`. */
  readStatements?(): Promise<StatementFile>;
  /** For a source of payouts, the same files read as payments. */
  payments?: Source;
  /** Only a table has this. It lets any thread read the same records without making an object of each. */
  tables?: TableFile[];
};
