// Writers of look-alike statements. An order is { order_no, outer_order_no, cents, time?, coupon? }, negative for a refund.
import { crc32, deflateRawSync } from 'node:zlib';

export const yuan = (cents) => (cents / 100).toFixed(2);
const NOON = '2027-01-01 12:00:00';

const START =
  '交易时间,公众账号ID,商户号,特约商户号,设备号,微信订单号,商户订单号,用户标识,交易类型,交易状态,付款银行,货币种类';
const REFUND = '微信退款单号,商户退款单号,退款金额,充值券退款金额,退款类型,退款状态';
const END = '商品名称,商户数据包,手续费,费率';
const TOTALS = '应结订单总金额,退款总金额,充值券退款总金额,手续费总金额,订单总金额,申请退款总金额';
/** Header and footer, by number of columns. */
const WECHAT_LAYOUTS = {
  20: [`${START},应结订单金额,代金券金额,${END},订单金额,费率备注`, '应结订单总金额,手续费总金额,订单总金额'],
  24: [
    `${START},总金额,企业红包金额,${REFUND},${END}`.replace('特约', '子').replace('充值券', '企业红包'),
    '总交易额,总退款金额,总企业红包退款金额,手续费总金额',
  ],
  27: [`${START},应结订单金额,代金券金额,${REFUND},${END},订单金额,申请退款金额,费率备注`, TOTALS],
  29: [
    `${START},应结订单金额,代金券金额,退款申请时间,退款成功时间,${REFUND},${END},订单金额,申请退款金额,费率备注`,
    TOTALS,
  ],
};

export function* wechatBill(orders, layout = 27) {
  const [header, footer] = WECHAT_LAYOUTS[layout].map((names) => names.split(','));
  const sum = { rows: 0, paid: 0, settled: 0, refunded: 0, fee: 0 };
  yield `\uFEFF${header}\r\n`;
  for (const {
    order_no,
    outer_order_no,
    cents,
    time = NOON,
    coupon = 0,
    product = '会员充值',
    refundStatus = 'PROCESSING',
  } of orders) {
    const [paid, refunded, fee] = [Math.max(cents, 0), Math.max(-cents, 0), Math.trunc(cents * 0.006)];
    const row = {
      交易时间: time,
      公众账号ID: 'wx2421b1c4370ec43b',
      商户号: '1900000109',
      微信订单号: outer_order_no,
      商户订单号: order_no,
      用户标识: 'oUpF8uMuAJO_M2pxb1Q9zNjWeS6o',
      交易类型: 'JSAPI',
      交易状态: refunded ? 'REFUND' : 'SUCCESS',
      付款银行: 'OTHERS',
      货币种类: 'CNY',
      应结订单金额: yuan(paid - coupon),
      代金券金额: yuan(coupon),
      商户退款单号: refunded ? `R${order_no}` : '0',
      退款金额: yuan(refunded),
      充值券退款金额: '0.00',
      退款状态: refunded ? refundStatus : '',
      商品名称: product,
      手续费: `${yuan(fee)}000`,
      费率: '0.60%',
      总金额: yuan(paid),
      订单金额: yuan(paid),
      申请退款金额: yuan(refunded),
    };
    yield `${header.map((name) => `\`${row[name] ?? ''}`)}\r\n`;
    sum.rows++;
    sum.paid += paid;
    sum.settled += paid - coupon;
    sum.refunded += refunded;
    sum.fee += fee;
  }
  const totals = {
    应结订单总金额: sum.settled,
    总交易额: sum.paid,
    订单总金额: sum.paid,
    退款总金额: sum.refunded,
    总退款金额: sum.refunded,
    申请退款总金额: sum.refunded,
    手续费总金额: sum.fee,
  };
  yield `总交易单数,${footer}\r\n\`${sum.rows},${footer.map((name) => `\`${yuan(totals[name] ?? 0)}`)}\r\n`;
}

export function* alipayBill(orders) {
  yield '#支付宝业务明细查询\r\n#账号：[20880000000000000156]\r\n#起始日期：[2027年01月01日 00:00:00]   终止日期：[2027年01月02日 00:00:00]\r\n#----业务明细列表----\r\n';
  yield '支付宝交易号,商户订单号,业务类型,商品名称,创建时间,完成时间,门店编号,门店名称,操作员,终端号,对方账户,订单金额（元）,商家实收（元）,支付宝红包（元）,集分宝（元）,支付宝优惠（元）,商家优惠（元）,券核销金额（元）,券名称,商家红包消费金额（元）,卡消费金额（元）,退款批次号/请求号,服务费（元）,分润（元）,备注\r\n';
  const sums = { 交易: [0, 0], 退款: [0, 0] };
  for (const { order_no, outer_order_no, cents, time = NOON, coupon = 0, product = '会员充值' } of orders) {
    const kind = cents < 0 ? '退款' : '交易';
    yield `${outer_order_no}\t,${order_no}\t,${kind}\t,${product},${time},${time},\t,,\t,\t,*明(138****0000)\t,${yuan(cents)},${yuan(cents - coupon)},0.00,0.00,0.00,${yuan(coupon)},0.00,,0.00,0.00\t,${cents < 0 ? `R${order_no}` : ''}\t,${yuan(-Math.trunc(cents * 0.006))},0.00,\r\n`;
    sums[kind][0]++;
    sums[kind][1] += cents - coupon;
  }
  yield `#----业务明细列表结束----\r\n#交易合计：${sums.交易[0]}笔，商家实收共${yuan(sums.交易[1])}元，商家优惠共0.00元\r\n`;
  yield `#退款合计：${sums.退款[0]}笔，商家实收退款共${yuan(sums.退款[1])}元，商家优惠退款共0.00元\r\n#导出时间：[2027年01月02日 09:10:11]\r\n`;
}

export const ALIPAY_SUMMARY =
  '#支付宝业务汇总查询\r\n#账号：[20880000000000000156]\r\n门店编号,门店名称,交易订单总笔数\r\n合计,,2\r\n';

const twoByteCodes = new Map();

/** Node decodes GB18030 but does not encode it, so its table is read backwards. */
export function gb18030(text) {
  if (twoByteCodes.size === 0) {
    const decoder = new TextDecoder('gb18030');
    for (let lead = 0x81; lead < 0xff; lead++) {
      for (let trail = 0x40; trail < 0xff; trail++) {
        twoByteCodes.set(decoder.decode(Uint8Array.of(lead, trail)), String.fromCharCode(lead, trail));
      }
    }
  }
  return Buffer.from(
    text.replace(/\P{ASCII}/gu, (char) => twoByteCodes.get(char)),
    'latin1',
  );
}

/** A zip archive with names in GBK, as Alipay writes them. `statedSize` makes it lie about its contents. */
export function zip(files, statedSize) {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const [bodies, directory] = [[], []];
  let offset = 0;
  for (const [text, content] of Object.entries(files)) {
    const [name, data] = [gb18030(text), Buffer.from(content)];
    const packed = deflateRawSync(data);
    const facts = Buffer.concat([
      Buffer.from([20, 0, 0, 0, 8, 0]),
      words(0x210000, crc32(data), packed.length, statedSize ?? data.length, name.length),
    ]);
    bodies.push(Buffer.concat([words(0x04034b50), facts, name, packed]));
    directory.push(
      Buffer.concat([words(0x02014b50), Buffer.from([20, 0]), facts, Buffer.alloc(10), words(offset), name]),
    );
    offset += bodies.at(-1).length;
  }
  const index = Buffer.concat(directory);
  const end = words(0x06054b50, 0, directory.length * 0x10001, index.length, offset);
  return Buffer.concat([...bodies, index, end, Buffer.alloc(2)]);
}

const lines = (...rows) => `${rows.flat().join('\n')}\n`;
const total = (orders) => orders.reduce((sum, { cents }) => sum + cents, 0);

// The writers below also take an order's `currency`, and a `type` in the provider's own words.

export const stripeReport = (orders) =>
  lines(
    'balance_transaction_id,created_utc,currency,gross,fee,reporting_category,payment_metadata[order_id]',
    orders.map(({ order_no, cents, currency = 'CNY', time = NOON, type }, at) =>
      [
        `txn_${at}`,
        time,
        currency.toLowerCase(),
        yuan(cents),
        '0.30',
        type ?? (cents < 0 ? 'refund' : 'charge'),
        order_no,
      ].join(),
    ),
  );

/** A refund is a column of its payment's row, so one with no payment gets a row of 0.00. */
export function stripePayments(orders) {
  const rows = orders.filter(({ cents }) => cents >= 0).map((order) => ({ ...order, refunded: 0 }));
  for (const refund of orders.filter(({ cents }) => cents < 0)) {
    const currency = refund.currency;
    const payment = rows.find(
      (row) => row.order_no === refund.order_no && row.currency === currency && !row.refunded,
    );
    if (payment) payment.refunded = -refund.cents;
    else rows.push({ ...refund, cents: 0, refunded: -refund.cents });
  }
  return lines(
    'id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Fee,Status,order_id (metadata)',
    rows.map(({ order_no, cents, refunded, currency = 'CNY', time = NOON, type = 'Paid' }, at) =>
      [
        `ch_${at}`,
        time,
        yuan(cents),
        yuan(refunded),
        currency.toLowerCase(),
        type !== 'Failed',
        '0.30',
        type,
        order_no,
      ].join(),
    ),
  );
}

export function adyenReport(orders) {
  const debitAndCredit = (cents) => (cents < 0 ? `${yuan(-cents)},` : `,${yuan(cents)}`);
  return lines(
    'Type,Merchant Reference,Psp Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC)',
    orders.map(({ order_no, cents, currency = 'CNY', type = cents < 0 ? 'Refunded' : 'Settled' }, at) =>
      [type, order_no, `88${at}`, currency, debitAndCredit(cents), 'EUR', debitAndCredit(cents)].join(),
    ),
    `MerchantPayout,,,,,,EUR,${debitAndCredit(-total(orders))}`,
  );
}

export const paypalReport = (orders, day = '2027/01/01') =>
  lines(
    `"SH","${day} 00:00:00 -0800","${day} 23:59:59 -0800","SHOP"`,
    'CH,Transaction ID,Invoice ID,Transaction Event Code,Transaction Debit or Credit,Gross Transaction Amount,Gross Transaction Currency',
    orders.map(({ order_no, cents, currency = 'CNY', type = cents < 0 ? 'T1107' : 'T0006' }, at) =>
      ['SB', `P${at}`, order_no, type, cents < 0 ? 'DR' : 'CR', Math.abs(cents), currency].join(),
    ),
    `SC,${orders.length}`,
  );

export const paypalActivity = (orders) =>
  lines(
    '"Date","Time","TimeZone","Name","Type","Status","Currency","Gross","Fee","Transaction ID","Invoice Number"',
    orders.map(({ order_no, cents, currency = 'CNY', type, status = 'Completed' }, at) => {
      const gross = (cents / 100).toLocaleString('en-US', { minimumFractionDigits: 2 });
      const kind = type ?? (cents < 0 ? 'Payment Refund' : 'Express Checkout Payment');
      const cells = [
        '01/01/2027',
        '12:00:00',
        'PST',
        'A buyer',
        kind,
        status,
        currency,
        gross,
        '-0.30',
        `P${at}`,
        order_no,
      ];
      return cells.map((cell) => `"${cell}"`).join();
    }),
  );
