import { findMeaningOfWord, looksDelivered } from '../../model/column-words.ts';
import { findFieldOfColumn, normalizeName } from '../../model/settings.ts';
import type { Amounts } from '../batch/amounts.ts';
import { type Cells, spanOf, valueAt } from '../batch/cells.ts';
import type { Clue, ReadRequest } from '../source.ts';
import { translateColumn } from './dictionary.ts';
import type { FieldColumns } from './field-columns.ts';
import type { RecordSelector } from './record-selector.ts';
import type { Column } from './rows.ts';

// A column that nothing compares may say that a row is no payment. A run never interprets a row by these words. It
// only notes them, so that its verdict is not green. A table without such a column costs nothing here.

const OUTCOME_NAME =
  /^((payment|transaction|txn|trade)_?)?(status|state|result|outcome)$|^(交易|支付)?(状态|结果)$/;
const TYPE_NAME =
  /^((transaction|trans|txn?|trade|entry|record|operation|movement|event)_?)?(type|kind)$|^(event|(交易|业务|账务)?类型)$/;
const PAID_FLAG_NAME = /^(is_?)?(paid|success(ful)?|succeeded|captured)$/;
const DIRECTION_NAME =
  /^(direction|(debit|credit|d[rb]?|cr?)[_/]*(or_)?(debit|credit|d[rb]?|cr?)(_indicator)?|cdtdbtind|in[_/]*out|soll[_/]*haben(_kennzeichen)?|s\/h|af_bij|(借\/?贷|收\/?支)(标志|方向|类型)?)$/;
const REFUNDED_AMOUNT_NAME =
  /^((total|amount|amt|is)_?)?(refund(ed|s)?|chargebacks?|disputed)(_?(amount|amt|total|sum|fee))?(_cents|_?\(.*\))?$|^(已|累计)?退款金额(\(.*\))?$/;

const UNSETTLED_TYPE = /^(void(ed)?|auth(ori[sz]ation)?)$/i;
const NO = /^(f(alse)?|no?|0)$/i;
const REFUND =
  /^((partial(ly)?|full)[ _-])?(refund(ed)?|charged?[ _-]?back|dispute|revers(al|ed)|return(ed)?|credit[ _-]note)$|^(已|部分|全额|转入)?退款(成功)?$/i;
const DEBIT = /^(debit|dbit|dr|withdrawal|out(going)?|借方?|支出)$/i;
/** Under another name than a direction's, `S` may be a sale and `D` a deposit. */
const SHORT_DEBIT = /^(db?|s|soll|af|支|-)$/i;

/** A column with more different texts than this holds notes, and not statuses. */
const MAX_OTHER_STATUSES = 1000;

const saysPaid = (text: string): boolean =>
  findMeaningOfWord(text) === 'paid' ||
  looksDelivered(text) ||
  /^(approved|booked|posted|cleared|gebucht)$/i.test(text);

const isOutcome = (column: string, field: string): boolean => field === 'status' || OUTCOME_NAME.test(column);

type Words = [kind: Clue['kind'], pattern: Pick<RegExp, 'test'>][];

const FAILED: Words[number] = ['failed', { test: (text) => findMeaningOfWord(text) === 'absent' }];

/** Lists the words to look for in a column of theirs. `hasDirection` says that the profile signs the amounts. */
function listWords(column: string, field: string, hasDirection: boolean): Words {
  if (isOutcome(column, field))
    return field === 'direction' ? [FAILED] : [FAILED, ['refundedStatus', REFUND]];
  if (PAID_FLAG_NAME.test(column)) return [['failed', NO]];
  const words: Words = TYPE_NAME.test(column) ? [['failed', UNSETTLED_TYPE]] : [];
  if (hasDirection) return words;
  const isDirection = DIRECTION_NAME.test(column);
  if (isDirection || TYPE_NAME.test(column)) words.push(['refund', REFUND], ['debit', DEBIT]);
  return isDirection ? [...words, ['debit', SHORT_DEBIT]] : words;
}

/** Tells whether a column of this name is ever searched. */
export const mayHoldClues = (column: string): boolean =>
  [OUTCOME_NAME, PAID_FLAG_NAME, TYPE_NAME, DIRECTION_NAME, REFUNDED_AMOUNT_NAME].some((name) =>
    name.test(column),
  );

const YES_INITIALS = new Set(Buffer.from('tTyY'));

/** A flag such as `refunded` may stand in for the amount. */
function isZeroOrNo({ bytes, spans, firsts, column }: Cells, row: number): boolean {
  const span = spanOf(firsts, column, row);
  const start = spans[span]!;
  const end = spans[span + 1]!;
  for (let at = start; at < end; at++) if (bytes[at]! > 0x30 && bytes[at]! <= 0x39) return false;
  // Of the texts without such a digit, only "true", "yes" and their initials are this short and start so.
  return start === end || end - start > 4 || !YES_INITIALS.has(bytes[start]!);
}

/** Looks through the unchecked columns of every record of a plain table. */
export class ClueFinder {
  private readonly columns: FieldColumns;
  private readonly selector: RecordSelector;
  private readonly amount: Column<Amounts>;
  /** Their amounts are signed only by what their cells say. */
  private readonly heedsMarks: boolean;
  private readonly searches: (() => void)[] = [];
  private readonly clues = new Map<string, Clue>();

  constructor(
    columns: FieldColumns,
    header: string[],
    selector: RecordSelector,
    amount: Column<Amounts>,
    { names, side, unchecked = [] }: ReadRequest,
  ) {
    this.columns = columns;
    this.selector = selector;
    this.amount = amount;
    const { settings, rows } = columns;
    const hasDirection = Boolean(settings.columns?.direction || settings.columns?.debit);
    this.heedsMarks = side === 'theirs' && !hasDirection && settings.negate === undefined;
    const comparesStatus = names.compare.includes('status') && columns.has('status');
    for (const [at, column] of header.entries()) {
      if (!unchecked.includes(column)) continue;
      const field = findFieldOfColumn(settings, column);
      const words = side === 'theirs' ? listWords(column, field, hasDirection) : [];
      if (words.length > 0) this.searches.push(this.searchWords(column, field, rows.cells([at]), words));
      else if (field === column && REFUNDED_AMOUNT_NAME.test(column))
        this.searches.push(this.searchRefundedAmounts(column, rows.cells([at]), comparesStatus));
    }
  }

  /** Call this once the batch's records are selected. */
  search(): void {
    if (this.searches.length === 0) return;
    for (const search of this.searches) search();
    if (this.clues.has('negative')) return;
    const { micros } = this.amount();
    for (let row = 0; row < this.columns.rows.count; row++)
      if (micros[row]! < 0 && !this.selector.isRefunded(row))
        this.clues.set('negative', { kind: 'negative', column: '', text: '' });
  }

  list(): Clue[] {
    const signs = this.heedsMarks ? [...this.columns.amountReader.signs] : [];
    const marks = signs.filter(([, sign]) => /^(d[rb]|debit)\.?$/i.test(sign));
    return [
      ...this.clues.values(),
      ...marks.map(([column, text]): Clue => ({ kind: 'debitMark', column, text })),
    ];
  }

  /** Tells whether a record was read as money that came in and stayed. */
  private isPayment(row: number): boolean {
    const { selector } = this;
    const amounts = this.amount();
    return (
      (amounts.micros[row]! || amounts.get(row)) > 0 && !selector.absent[row] && !selector.isRefunded(row)
    );
  }

  private searchWords(column: string, field: string, cells: Column<Cells>, words: Words): () => void {
    const { columns, clues } = this;
    const { rows, settings } = columns;
    const findKind = (text: string): Clue['kind'] | undefined =>
      words.find(([, pattern]) => pattern.test(text))?.[0];
    // A `where` that keeps nothing but such rows shows that they are what is to be compared.
    const [, kept] =
      Object.entries(settings.where ?? {}).find(([name]) => [column, field].includes(normalizeName(name))) ??
      [];
    if (kept?.every(findKind)) return () => {};

    const suspects = new Map<string, Clue>();
    const mayBeOtherStatus = isOutcome(column, field) && field !== 'direction' && !kept;
    function judge(text: string): Clue['kind'] | undefined {
      const meaning = columns.translate(field, text);
      if (saysPaid(meaning)) {
        if (mayBeOtherStatus) clues.set(column, { kind: 'paidStatus', column, text: '' });
        return undefined;
      }
      const isOther = mayBeOtherStatus && text !== '' && suspects.size < MAX_OTHER_STATUSES;
      return findKind(meaning) ?? findKind(text) ?? (isOther ? 'otherStatus' : undefined);
    }
    const coded = translateColumn(rows, cells, (text) => {
      const kind = judge(text);
      if (!kind) return '';
      const id = `${column}\n${text}`;
      suspects.set(id, { kind, column, text });
      return id;
    });
    return () => {
      const ids = coded();
      if (!ids.values.some((id) => id !== '' && !clues.has(id))) return;
      const ordinary = ids.values.indexOf('');
      for (let row = 0; row < rows.count; row++) {
        if (ids.codes[row] === ordinary) continue;
        const id = valueAt(ids, row);
        const clue = suspects.get(id)!;
        // A refund that failed has moved no money either.
        if (clue.kind === 'failed' || this.isPayment(row)) clues.set(id, clue);
      }
    };
  }

  private searchRefundedAmounts(column: string, cells: Column<Cells>, comparesStatus: boolean): () => void {
    const { columns, clues } = this;
    const { rows } = columns;
    const status = comparesStatus ? columns.raw('status') : undefined;
    // The other side must then say that it was refunded too.
    const isComparedAsRefunded = (row: number): boolean =>
      status !== undefined &&
      findMeaningOfWord(columns.translate('status', rows.text(status(), row))) === 'refunded';
    return () => {
      if (clues.has(column)) return;
      const refunded = cells();
      for (let row = 0; row < rows.count; row++) {
        if (isZeroOrNo(refunded, row) || !this.isPayment(row) || isComparedAsRefunded(row)) continue;
        clues.set(column, { kind: 'refundedAmount', column, text: '' });
        return;
      }
    };
  }
}
