import { decimalsOf } from './model/currency.ts';
import type { Difference } from './model/difference.ts';
import { type Amount, parseDecimal, SCALE } from './model/money.ts';
import type { Profile, SourceSettings } from './model/profile.ts';
import { type MoneyRecord, readField } from './model/record.ts';
import { type FieldNames, resolveFieldNames, resolveSourceSettings } from './model/settings.ts';
import { SIDES, type Sides } from './model/sides.ts';
import { badFile, quote } from './sources/faults.ts';
import { findFormat } from './sources/formats/index.ts';
import type { ReadRequest, Source } from './sources/source.ts';
import type { TableFile } from './sources/table/table-file.ts';
import { readTables } from './sources/table/table-reader.ts';

// A payment whose order matches can still have the wrong fee, so this reads every record, apart from the matching.

type Contract = NonNullable<SourceSettings['fees']>;

/**
 * The column that a provider takes its rate of, where that may not be the order's amount: WeChat Pay leaves out
 * coupons, and the others charge in the currency of the account.
 */
const CHARGED_ON: Record<string, { column: string; isNetOfFee?: boolean }> = {
  wechat: { column: '应结订单金额' },
  stripe: { column: 'gross' },
  'stripe-payments': { column: 'converted_amount' },
  adyen: { column: 'net_credit_(nc)', isNetOfFee: true },
};

const ONE = parseDecimal('1');
const CONTRACT = { source: 'contract', line: 0 };

/** Providers round each payment's fee half up, to the smallest unit of its currency. */
function computeFee(amount: Amount, percent: Amount, fixed: Amount, currency: string): Amount {
  const unit = 10n ** BigInt(SCALE - decimalsOf(currency));
  const divisor = 100n * ONE * unit;
  return ((amount * percent + fixed * 100n * ONE + divisor / 2n) / divisor) * unit;
}

/** Asks a statement for the amount that its fee was charged on, and for the currency of the two. */
function findExtraColumns({ layout, settings }: TableFile): Record<string, string> {
  const base = CHARGED_ON[layout.provider ?? '']?.column;
  if (!base || !layout.header.includes(base) || settings.columns?.fee) return {};
  const currency = findFormat(layout.provider)?.fee.currency?.find((name) => layout.header.includes(name));
  return { fee_base: base, ...(currency && { fee_currency: currency }) };
}

function requireFees({ label, fields, tables }: Source): void {
  const { provider, header } = tables?.[0]?.layout ?? {};
  const columns = findFormat(provider)?.fee.terms.flatMap(({ from }) => from) ?? [];
  if (fields?.includes('fee') || columns.some((name) => header?.includes(name))) return;
  throw badFile(
    label,
    'missing_column',
    'it has no column "fee", which "fees" would check. Name one as "columns.fee".',
  );
}

const isPayment = ({ absent, amount, fields }: MoneyRecord): boolean =>
  !absent && amount > 0n && fields.status !== 'chargeback';

const readFee = ({ fields }: MoneyRecord): Amount => parseDecimal(fields.fee || '0');

/** Some tables write a fee as money that leaves. Most of their payments then have a negative one. */
function findFeeSign(payments: MoneyRecord[]): bigint | undefined {
  const fees = payments.map(readFee).filter((fee) => fee !== 0n);
  if (fees.length === 0) return undefined;
  return fees.filter((fee) => fee < 0n).length > fees.length / 2 ? -1n : 1n;
}

/** Names the fields that the check reads of a source. */
function nameFeeFields(
  { fields, tables: [table] = [] }: Source,
  names: FieldNames,
  extra: string[],
): FieldNames {
  // A report of payouts may have no order numbers.
  const hasOrders = !table?.layout.provider || fields!.includes('order_no');
  const key = hasOrders || names.key[0] !== 'order_no' ? names.key : ['outer_order_no'];
  if (!table) return { ...names, key };
  const compare = ['fee', ...(fields!.includes('status') ? ['status'] : []), ...extra];
  return { ...names, key, compare, decimals: ['fee', 'fee_base'] };
}

async function checkSource(source: Source, contract: Contract, run: ReadRequest): Promise<Difference[]> {
  if (!run.names.amount)
    throw badFile(source.label, 'wrong_setting', '"fees" cannot be checked in a run that has no amounts.');
  requireFees(source);
  const [table] = source.tables ?? [];
  const extra = table ? findExtraColumns(table) : {};
  const isNetOfFee = CHARGED_ON[table?.layout.provider ?? '']?.isNetOfFee;

  const percent = parseDecimal(contract.rate?.slice(0, -1).trim() ?? '0');
  const differences: Difference[] = [];
  const isStatement = table?.layout.provider !== undefined;
  let feeSign = isStatement && !table.settings.columns?.fee ? 1n : undefined;
  function checkPayment(payment: MoneyRecord): void {
    const { key, amount, currency: paidIn, fields, origin } = payment;
    const charged = readFee(payment) * (feeSign ?? 1n);
    // In a provider's statement, this is a refund that came back. In another table, it is a payment that was refunded
    // later, unless it was charged nothing.
    if (fields.status === 'refunded' && (isStatement || charged <= 0n)) return;
    const currency = fields.fee_currency?.toUpperCase() || paidIn;
    const fixed =
      typeof contract.fixed === 'object' ? readField(contract.fixed, currency) : (contract.fixed ?? '0');
    if (fixed === undefined)
      throw badFile(
        source.label,
        'wrong_setting',
        `it has fees in ${quote(currency)}, which "fees.fixed" lacks.`,
      );
    const base = parseDecimal(fields.fee_base ?? '0');
    const chargedOn = base === 0n ? amount : base + (isNetOfFee ? charged : 0n);
    const expected = computeFee(chargedOn, percent, parseDecimal(fixed), currency);
    if (expected === charged) return;
    const shared = { key, currency, fields: {}, absent: false };
    differences.push({
      kind: 'fee',
      ours: { ...shared, amount: expected, origin: CONTRACT },
      theirs: { ...shared, amount: charged, origin },
    });
  }

  function onRecords(records: MoneyRecord[]): void {
    const payments = records.filter(isPayment);
    feeSign ??= findFeeSign(payments);
    payments.forEach(checkPayment);
  }
  const tables = source.tables?.map((one) => ({
    ...one,
    settings: { ...one.settings, columns: { ...one.settings.columns, ...extra } },
  }));
  const request = { ...run, names: nameFeeFields(source, run.names, Object.keys(extra)) };
  await (tables ? readTables(tables, request, onRecords) : source.read(request, onRecords));
  return differences;
}

/** Lists the payments whose fee is not the contract's. Undefined if no source has a contract. */
export async function checkFees(
  sources: Sides<Source[]>,
  profile: Partial<Profile>,
  date: string | undefined,
): Promise<Difference[] | undefined> {
  const request = { names: resolveFieldNames(profile), date, timeZone: profile.timeZone ?? 'UTC' };
  let differences: Difference[] | undefined;
  for (const side of SIDES) {
    for (const source of sources[side].map((one) => one.payments ?? one)) {
      const { fees } = resolveSourceSettings(profile, side, source.name);
      if (!fees) continue;
      // A day without trades has no fees, and a bank's charges are lines of their own.
      const hasPayments =
        source.fields &&
        !source.readStatements &&
        !findFormat(source.tables?.[0]?.layout.provider)?.onlyPayouts;
      differences = (differences ?? []).concat(hasPayments ? await checkSource(source, fees, request) : []);
    }
  }
  return differences;
}
