// Writers of bank statements and payout reports. A line is `{ cents, text, name, date }`.

const DATE = '2027-01-14';

export const decimal = (cents) => (cents / 100).toFixed(2);
const unsigned = (cents) => decimal(Math.abs(cents));
const total = (lines) => lines.reduce((sum, { cents }) => sum + cents, 0);

/** Lines from `100.00 Order A1 / -5.00 Rent`. A date may come first. */
export const lines = (text) =>
  text
    .split(' / ')
    .filter(Boolean)
    .map((line) => /^(\d{4}-\d\d-\d\d )?(\S+) ?(.*)$/s.exec(line))
    .map(([, date, amount, words]) => ({ date: date?.trim(), cents: Math.round(amount * 100), text: words }));

const withDefaults = (entries, options) => {
  const { opening = 100_000, date = entries.at(-1)?.date ?? DATE, currency = 'EUR' } = options;
  return {
    account: 'DE02100100109307118603',
    closing: opening + total(entries),
    ...options,
    opening,
    date,
    currency,
  };
};

function* camtParts(entries, options = {}) {
  const {
    opening,
    closing,
    date,
    currency,
    account,
    version = 2,
    header = '',
  } = withDefaults(entries, options);
  const money = (cents) =>
    `<Amt Ccy="${currency}">${unsigned(cents)}</Amt><CdtDbtInd>${cents < 0 ? 'DBIT' : 'CRDT'}</CdtDbtInd>`;
  const balance = (code, cents) =>
    `<Bal><Tp><CdOrPrtry><Cd>${code}</Cd></CdOrPrtry></Tp>${money(cents)}<Dt><Dt>${date}</Dt></Dt></Bal>\n`;
  yield `<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.0${version}"><BkToCstmrStmt>
<GrpHdr><MsgId>1</MsgId>${header}</GrpHdr><Stmt><Id>1</Id><Acct><Id><IBAN>${account}</IBAN></Id></Acct>
${balance('OPBD', opening)}${balance('CLBD', closing)}${balance('CLAV', closing + 777)}`;
  for (const { cents, text, name = 'A. Customer', payee, date: booked = date, status = 'BOOK' } of entries) {
    const party = version < 8 ? `<Nm>${name}</Nm>` : `<Pty><Nm>${name}</Nm></Pty>`;
    yield `<Ntry>${money(cents)}<Sts>${version < 8 ? status : `<Cd>${status}</Cd>`}</Sts><BookgDt><Dt>${booked}</Dt></BookgDt>` +
      `<NtryDtls><TxDtls><Refs><EndToEndId>NOTPROVIDED</EndToEndId></Refs>${money(cents)}<RltdPties>${payee ? `<Cdtr><Nm>${payee}</Nm></Cdtr>` : `<Dbtr>${party}</Dbtr>`}</RltdPties>` +
      `<RmtInf><Ustrd>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>\n`;
  }
  yield '</Stmt></BkToCstmrStmt></Document>\n';
}

export const camt = (...args) => [...camtParts(...args)].join('');

export function mt940(entries, options = {}) {
  const { opening, closing, date, currency, account } = withDefaults(entries, options);
  const short = (day) => day.replaceAll('-', '').slice(2);
  const mark = (cents) => (cents < 0 ? 'D' : 'C');
  const comma = (cents) => unsigned(cents).replace('.', ',');
  const balance = (cents) => `${mark(cents)}${short(date)}${currency}${comma(cents)}`;
  const body = entries.flatMap(({ cents, text, name = 'A. Customer', date: booked = date }) => {
    const purpose = (`SVWZ+${text}`.match(/.{1,27}/g) ?? []).map((part, at) => `?2${at}${part}`).join('');
    const information = `166?00GUTSCHRIFT${purpose}?32${name}`.match(/.{1,65}/g).join('\r\n');
    return [
      `:61:${short(booked)}${short(booked).slice(2)}${mark(cents)}R${comma(cents)}NTRFNONREF`,
      `:86:${information}`,
    ];
  });
  const head = [':20:STARTUMS', `:25:${account}`, ':28C:1/1', `:60F:${balance(opening)}`];
  return [...head, ...body, `:62F:${balance(closing)}`, '-', ''].join('\r\n');
}

export function ofx(entries, options = {}) {
  const { closing, date, currency, account } = withDefaults(entries, options);
  const stamp = (day) => `${day.replaceAll('-', '')}233000[-8:PST]`;
  const body = entries.map(
    ({ cents, text, name = 'A. Customer', date: booked = date }) =>
      `<STMTTRN>\n<TRNTYPE>OTHER\n<DTPOSTED>${stamp(booked)}\n<TRNAMT>${decimal(cents)}\n<FITID>1\n<NAME>${name}\n<MEMO>${text}\n</STMTTRN>\n`,
  );
  return `OFXHEADER:100\nDATA:OFXSGML\n\n<OFX>\n<BANKMSGSRSV1><STMTTRNRS><STMTRS>\n<CURDEF>${currency}
<BANKACCTFROM><ACCTID>${account}</BANKACCTFROM>\n<BANKTRANLIST><DTSTART>${stamp(date)}<DTEND>${stamp(date)}
${body.join('')}</BANKTRANLIST><LEDGERBAL><BALAMT>${decimal(closing)}<DTASOF>${stamp(date)}</LEDGERBAL>
</STMTRS></STMTTRNRS></BANKMSGSRSV1>\n</OFX>\n`;
}

export const TABLE_SETTINGS = { columns: { reference: 'Text', debit: 'Out', credit: 'In' } };

export function bankTable(entries, options = {}) {
  const { opening, date, currency } = withDefaults(entries, options);
  let balance = opening;
  const rows = entries.map(({ cents, text, name = 'A. Customer', date: booked = date }) => {
    balance += cents;
    const amounts = cents < 0 ? [unsigned(cents), ''] : ['', unsigned(cents)];
    return [booked, name, `"${text}"`, ...amounts, currency, decimal(balance)].join();
  });
  return [
    'Date,Name,Text,Out,In,Currency,Balance',
    ...(options.newestFirst ? rows.toReversed() : rows),
    '',
  ].join('\n');
}

export const BANKS = { camt053: camt, mt940, ofx, csv: bankTable };

// A payout is `{ id, cents, date }`. Each was made of one sale, one refund of 3.00 and fees of 2.00.

export const stripePayouts = (payouts) =>
  [
    'payout_id,effective_at_utc,currency,gross,fee,net,reporting_category,payout_expected_arrival_date,payout_status,trace_id',
    ...payouts.map(({ id, cents, date = DATE, status = 'paid', trace = '' }) =>
      [
        id,
        `${date} 00:10:00`,
        'eur',
        decimal(cents),
        '0.00',
        decimal(cents),
        'payout',
        date,
        status,
        trace,
      ].join(),
    ),
    '',
  ].join('\n');

export const stripeReconciliation = (payouts) =>
  [
    'automatic_payout_id,automatic_payout_effective_at,balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category',
    ...payouts.flatMap(({ id, cents, date = DATE }) => [
      `${id},${date} 00:00:00,txn_1,2027-01-02 09:00:00,eur,${decimal(cents + 500)},2.00,${decimal(cents + 300)},charge`,
      `${id},${date} 00:00:00,txn_2,2027-01-02 10:00:00,eur,-3.00,0.00,-3.00,refund`,
    ]),
    '',
  ].join('\n');

const adyenBatches = (payouts) =>
  [
    'Merchant Account,Psp Reference,Merchant Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Batch Number',
    ...payouts.flatMap(({ id, cents, date = DATE }, batch) => [
      `Shop,881,A1,2027-01-02 09:00:00,Settled,991,EUR,,${decimal(cents + 500)},EUR,,${decimal(cents + 350)},1.50,${batch + 1}`,
      `Shop,882,A2,2027-01-02 09:00:00,Refunded,992,EUR,3.00,,EUR,3.00,,,${batch + 1}`,
      `Shop,,,${date} 02:00:00,Fee,Transaction fees,,,,EUR,0.50,,,${batch + 1}`,
      `Shop,,,${date} 02:00:00,MerchantPayout,"${id} batch ${batch + 1}, Shop",,,,EUR,${decimal(cents)},,,${batch + 1}`,
    ]),
    '',
  ].join('\n');

const paypalWithdrawals = (payouts) =>
  [
    'CH,Transaction ID,Invoice ID,Transaction Event Code,Transaction Initiation Date,Transaction Debit or Credit,Gross Transaction Amount,Gross Transaction Currency',
    'SB,9XY,A1,T0006,2027/01/02 09:00:00 -0800,CR,1000,EUR',
    ...payouts.map(
      ({ id, cents, date = DATE }) =>
        `SB,${id},,T0400,${date.replaceAll('-', '/')} 23:00:00 -0800,DR,${cents},EUR`,
    ),
    `SC,${payouts.length + 1}`,
    '',
  ].join('\n');

const wechatFunds = (payouts) => {
  const row = (...cells) => cells.map((cell) => `\`${cell}`).join();
  return [
    '\ufeff记账时间,微信支付业务单号,资金流水单号,业务名称,业务类型,收支类型,收支金额（元）,账户结余（元）,资金变更提交申请人,备注,业务凭证号',
    row(
      `${DATE} 08:00:00`,
      '4200001',
      '4200001',
      '充值/提现',
      '充值',
      '收入',
      '10.00',
      '10.00',
      'system',
      '',
      '',
    ),
    row(
      `${DATE} 08:00:00`,
      '4200002',
      '4200002',
      '扣除交易手续费',
      '扣除交易手续费',
      '支出',
      '0.06',
      '9.94',
      'system',
      '',
      '',
    ),
    ...payouts.map(({ id, cents, date = DATE }) =>
      row(`${date} 09:00:00`, id, id, '充值/提现', '提现', '支出', decimal(cents), '0.00', 'system', '', ''),
    ),
    '资金流水总笔数,收入笔数,收入金额,支出笔数,支出金额',
    row(`${payouts.length + 2}.0`, '1.0', '10.00', `${payouts.length + 1}.0`, decimal(total(payouts) + 6)),
    '',
  ].join('\r\n');
};

const alipayLedger = (payouts) =>
  [
    '#支付宝账务明细查询',
    '#账号：[20880000000000000156]',
    '账务流水号,业务流水号,商户订单号,商品名称,发生时间,对方账号,收入金额（+元）,支出金额（-元）,账户余额（元）,交易渠道,业务类型,备注',
    `300001\t,2027001\t,A1\t,茶,${DATE} 08:00:00,\t,10.00,0.00,10.00,支付宝,在线支付,`,
    ...payouts.map(
      ({ id, cents, date = DATE }) =>
        `${id}\t,\t,\t,,${date} 09:00:00,\t,0.00,-${decimal(cents)},0.00,支付宝,提现,`,
    ),
    `#支出合计：${payouts.length}笔，共-${decimal(total(payouts))}元`,
    '#收入合计：1笔，共10.00元',
    '',
  ].join('\r\n');

/** Each provider's report, how the bank names the provider, and the form of its ids. */
export const PROVIDERS = {
  'stripe payouts': { write: stripePayouts, name: 'STRIPE PAYMENTS', id: (n) => `po_1Abc${n}` },
  'stripe reconciliation': {
    write: stripeReconciliation,
    name: 'Stripe',
    id: (n) => `po_1Abc${n}`,
    hasParts: true,
  },
  adyen: { write: adyenBatches, name: 'Adyen N.V.', id: (n) => `TX4400${n}XT`, hasParts: true },
  paypal: { write: paypalWithdrawals, name: 'PayPal Europe', id: (n) => `5TY0${n}XW` },
  wechat: { write: wechatFunds, name: '财付通支付科技有限公司', id: (n) => `1900${n}`, currency: 'CNY' },
  alipay: {
    write: alipayLedger,
    name: '支付宝（中国）网络技术有限公司',
    id: (n) => `3100${n}`,
    currency: 'CNY',
  },
};
