import type { VNode } from 'preact';
import type { LedgerDifference, LedgerRecord } from '../../functions/reconcile/ledger/schemas.ts';
import { SIDES } from '../../functions/reconcile/model/sides.ts';
import { formatAmount } from '../../functions/reconcile/report/wording.ts';
import { nameField, t } from '../wording/index.ts';

type DatedRecord = LedgerRecord & { date: string };
type Row = { label: string; differs?: boolean; read: (record: DatedRecord) => string | undefined };

function listRows(records: DatedRecord[], { kind, fields, pairedWith }: LedgerDifference): Row[] {
  const differing = pairedWith?.fields ?? fields;
  const names = new Set(records.flatMap(({ values }) => Object.keys(values)));
  const rows: Row[] = [
    {
      label: kind === 'fee' ? nameField('fee') : nameField('amount'),
      differs: kind === 'fee' || differing.includes('amount') || differing.includes('currency'),
      read: ({ amount, currency }) => formatAmount(amount, currency),
    },
    ...[...names].map((name) => ({
      label: nameField(name),
      differs: differing.includes(name),
      read: ({ values }: DatedRecord) => (values[name] === '' ? t.report.emptyValue : values[name]),
    })),
    {
      label: t.detail.bankText,
      read: ({ bank }) => bank && [bank.text, bank.details].filter(Boolean).join(' · '),
    },
    { label: t.detail.paidOn, read: ({ bank, payout }) => (bank ?? payout)?.date },
    {
      label: t.detail.payout,
      read: ({ payout }) => payout && [payout.provider, ...payout.references].join(' · '),
    },
    { label: t.detail.madeOf, read: ({ payout }) => payout?.parts && t.report.bank.parts(payout.parts) },
    { label: t.report.columns.day, read: ({ date }) => date },
    {
      label: t.report.columns.source,
      read: ({ source, line }) => t.report.origin(source, line),
    },
    { label: t.report.columns.remark, read: ({ absent }) => absent && t.detail.absent },
  ];
  return rows.filter(({ read }) => records.some(read));
}

type Props = { difference: LedgerDifference; related: LedgerDifference[] };

/** Our record beside theirs. One of them may be of another day, and so be in a related difference. */
export function Records({ difference, related }: Props): VNode {
  const otherHalf = related.find(({ id }) => id === difference.pairedWith?.id);
  const records = SIDES.map((side): DatedRecord | undefined => {
    const holder = difference[side] ? difference : otherHalf;
    return holder?.[side] && { ...holder[side], date: holder.date };
  });
  const present = records.filter((record) => record !== undefined);
  const rows = listRows(present, difference);
  const headings = difference.kind === 'fee' ? t.detail.feeSides : t.report.columns;

  function renderCell(record: DatedRecord | undefined, { read, differs }: Row, index: number): VNode | false {
    if (!record) {
      return (
        index === 0 && (
          <td class="no-record" rowSpan={rows.length}>
            {difference.kind === 'duplicate' ? t.detail.noFurtherRecord : t.detail.noRecord}
          </td>
        )
      );
    }
    const text = read(record) ?? '–';
    return <td>{differs ? <mark>{text}</mark> : text}</td>;
  }

  return (
    <div>
      <table class="records">
        <thead>
          <tr>
            <td />
            <th scope="col">{headings.ours}</th>
            <th scope="col">{headings.theirs}</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={row.label}>
              <th scope="row">
                {row.label}
                {row.differs && (
                  <span class="red" role="img" aria-label={t.detail.differs}>
                    {' ≠'}
                  </span>
                )}
              </th>
              {records.map((record) => renderCell(record, row, index))}
            </tr>
          ))}
        </tbody>
      </table>
      {present.some(({ abridged }) => abridged) && <small>{t.detail.abridged}</small>}
    </div>
  );
}
