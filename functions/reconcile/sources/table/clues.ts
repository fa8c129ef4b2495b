import { findMeaningOfWord } from '../../model/column-words.ts';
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
  /^((transaction|trans|txn?|trade|entry|record|operation|movement)_?)?(type|kind)$|^(交易|业务|账务)?类型$/;
const DIRECTION_NAME =
  /^(direction|(debit|credit|d[rb]?|cr?)[_/]*(or_)?(debit|credit|d[rb]?|cr?)(_indicator)?|cdtdbtind|in[_/]*out|soll[_/]*haben(_kennzeichen)?|s\/h|af_bij|(借\/?贷|收\/?支)(标志|方向|类型)?)$/;
const REFUNDED_AMOUNT_NAME =
  /^((total|amount|amt)_?)?refund(ed|s)?(_?(amount|amt|total|sum|fee))?(_cents|_?\(.*\))?$|^(已|累计)?退款金额(\(.*\))?$/;

const FAILURE = /^(fail(ed|ure)?|declined|denied|rejected|cancell?ed|void(ed)?|expired)$|失败|已关闭|已取消/i;
const REFUND =
  /^((partial(ly)?|full)[ _-])?(refund(ed)?|chargeback|reversal|reversed)$|^(已|部分|全额|转入)?退款(成功)?$/i;
const DEBIT = /^(debit|dbit|dr|withdrawal|out(going)?|借方?|支出)$/i;
/** Under another name than a direction's, `S` may be a sale and `D` a deposit. */
const SHORT_DEBIT = /^(db?|s|soll|af|支|-)$/i;

type Words = [kind: Clue['kind'], pattern: RegExp][];

/** Lists the words to look for in a column of theirs. `hasDirection` says that the profile signs the amounts. */
function listWords(column: string, field: string, hasDirection: boolean): Words {
  const isOutcome = field === 'status' || OUTCOME_NAME.test(column);
  const isDirection = DIRECTION_NAME.test(column);
  const words: Words = isOutcome ? [['failed', FAILURE]] : [];
  if (isOutcome && field !== 'direction') words.push(['refundedStatus', REFUND]);
  if (hasDirection || isOutcome) return words;
  if (isDirection || TYPE_NAME.test(column)) words.push(['refund', REFUND], ['debit', DEBIT]);
  return isDirection ? [...words, ['debit', SHORT_DEBIT]] : words;
}

/** Tells whether a column of this name is ever searched. */
export const mayHoldClues = (column: string): boolean =>
  [OUTCOME_NAME, TYPE_NAME, DIRECTION_NAME, REFUNDED_AMOUNT_NAME].some((name) => name.test(column));

function isZero({ bytes, spans, firsts, column }: Cells, row: number): boolean {
  const span = spanOf(firsts, column, row);
  for (let at = spans[span]!; at < spans[span + 1]!; at++)
    if (bytes[at]! > 0x30 && bytes[at]! <= 0x39) return false;
  return true;
}

/** Looks through the unchecked columns of every record of a plain table. */
export class ClueFinder {
  private readonly columns: FieldColumns;
  private readonly selector: RecordSelector;
  private readonly amount: Column<Amounts>;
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
    return [...this.clues.values()];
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
    const coded = translateColumn(rows, cells, (text) => {
      const meaning = columns.translate(field, text);
      const kind = findKind(meaning) ?? (findMeaningOfWord(meaning) === 'paid' ? undefined : findKind(text));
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
        if (isZero(refunded, row) || !this.isPayment(row) || isComparedAsRefunded(row)) continue;
        clues.set(column, { kind: 'refundedAmount', column, text: '' });
        return;
      }
    };
  }
}
