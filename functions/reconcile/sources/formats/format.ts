import type { Amount, Sums } from '../../model/money.ts';

/** Column names, of which each row uses the first that the file has and that is not blank. */
export type ColumnChoice = string[];

/** A signed part of an amount. */
export type Term = {
  from: ColumnChoice;
  /** One sign, or a sign for each value of `by`, which defaults to the row's kind. Other rows add nothing. */
  sign?: number | Record<string, number>;
  by?: ColumnChoice;
  required?: boolean;
};

export type Measure = { terms: Term[]; currency?: ColumnChoice };

/** A line after the header that is not a row of data, such as a footer. */
export type Note = { line: number; cells: string[] };

/** What was read of a statement, for checking against what it says of itself. */
export type StatementContents = {
  /** The text above the header. */
  title: string;
  notes: Note[];
  /** Counts of rows, by kind. */
  rows: Map<string, number>;
  /** The sum of each of the format's `measures`. */
  sums: Record<string, Sums>;
};

type Control = {
  /** Fails the file unless the two agree. */
  expect(name: string, stated: Amount, found: Amount): void;
  /** Reads a number in a footer. */
  parseFigure(text: string | undefined): Amount;
  /** The number of rows of one kind, or of all. */
  countRows(kind?: string): Amount;
  fail(cause: string): never;
};

/** The status of a refund that did not reach the customer. Such a record is `absent`. */
export const FAILED_REFUND = 'refund_failed';

/** The kinds of row that are always records. */
export const RECORD_STATUSES = ['paid', 'refunded', 'chargeback', FAILED_REFUND];

/** A provider's statement, declared. Column names are matched after `normalizeName`. */
export type Format = {
  /** The provider's name, which reports show. */
  name: string;
  /** Needed only for a provider's second format. */
  id?: string;
  /** Set for a report that has no orders, to its name in the message that refuses it in a run of orders. */
  onlyPayouts?: string;
  /** The columns that identify the header. */
  signature: (string | RegExp)[];
  /** The provider's other reports, by a mark in their first lines. */
  others: [mark: RegExp, name: string][];
  /** What to download instead of those. */
  wanted: string;
  /** Each cell starts with this. */
  prefix?: string;
  /** The encoding of a file that holds these bytes near its start. */
  native?: { encoding: string; mark: Buffer };
  /** Text that shows a file to be as issued, without quoting. */
  unquoted?: RegExp;
  /** The column whose free text may hold the delimiter. */
  freeTextColumn?: string;
  /** A row of data has something in this column, or exactly `is`. Other lines are notes. */
  marker?: { column: string; is?: string };
  isNote?: (cells: string[]) => boolean;
  /** Gives one of RECORD_STATUSES, another word for another kind of row, or undefined to refuse the file. */
  kind: { from: string[]; of: (...cells: string[]) => string | undefined };
  /**
   * The other kinds that are known to move no money for an order, such as fees and payouts. They are summed apart. A row
   * of any further kind is a record if it has an order number and moves money.
   */
  kindsApart?: RegExp;
  /**
   * The further kinds that are the merchant's own business, such as a loan. A row of any other kind that takes money
   * under no order is in doubt. If a format cannot list these, only its adjustments are.
   */
  ordinaryKinds?: RegExp;
  /** The kinds that are records which moved no money, such as our unpaid orders. */
  absentKinds?: string[];
  /** A row that is blank in all of these only adds detail to the one above it, as a line item does. It is skipped. */
  detail?: ColumnChoice;
  /** Where the statement shows which days it is of. A format that is not issued by the day has none. */
  day?: {
    columns: ColumnChoice[];
    /** Captures dates in the text above the header. */
    inTitle?: RegExp;
    /** The times may be in UTC although the days were cut in another zone. */
    isUtc?: boolean;
  };
  fields: (header: string[]) => {
    order_no: ColumnChoice;
    outer_order_no: ColumnChoice;
    refund_no: ColumnChoice;
  };
  /** What to do when the file has no column for `order_no`. */
  withoutOrder?: string;
  currency: ColumnChoice;
  defaultCurrency?: string;
  minorUnits?: number;
  amount: Term[];
  /** Money that a payment's own row says went back, by status. Each that is not zero is a further record. */
  reversals?: Record<string, Term[]>;
  /** Positive when charged. */
  fee: Measure;
  /** The amount of a row that is summed apart, if that is not `amount`. */
  apart?: Measure;
  measures?: Record<string, Measure>;
  /** Whether a file carries on from the one before it. */
  continues?: (title: string) => boolean;
  control?: (statement: StatementContents, control: Control) => void;
};
