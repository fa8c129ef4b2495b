import { createReadStream, createWriteStream, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { alipayBill, gb18030, wechatBill, zip } from '../../reconcile/read/statements.ts';
import { orders, writeLines, yuan } from './orders.ts';

const PRODUCTS = ['无线蓝牙耳机', '不锈钢保温杯 500毫升', '纯棉短袖', '会员充值', '儿童绘本套装（全十册）'];
const CITIES = ['上海', '北京', '深圳', '乌鲁木齐', '杭州'];
const pick = (choices) => (order) => choices[order.cents % choices.length];

/** Each column as its DuckDB type and how an order fills it. */
const SIX = {
  order_no: ['VARCHAR', (order) => order.order_no],
  outer_order_no: ['VARCHAR', (order) => order.outer_order_no],
  amount: ['DECIMAL(18,2)', (order) => yuan(order.cents)],
  currency: ['VARCHAR', (order) => order.currency],
  status: ['VARCHAR', (order) => order.status],
  created_at: ['TIMESTAMP', (order) => order.time],
};
const FILLERS = [
  ['VARCHAR', pick(PRODUCTS)],
  ['VARCHAR', pick(CITIES)],
  ['INTEGER', (order) => order.index % 977],
  ['VARCHAR', (order) => `u${(order.index * 7919).toString(36)}`],
  ['DECIMAL(18,2)', (order) => yuan(order.index % 500)],
  ['VARCHAR', () => ''],
  ['VARCHAR', pick(['JSAPI', 'NATIVE', 'APP'])],
];
const WIDE = Object.fromEntries(
  Array.from({ length: 21 }, (_, at) => [`extra_${at}`, FILLERS[at % FILLERS.length]]),
);
const NOTES = ['', 'Leave at the door', '"Gift, no receipt"', '"Said ""urgent"""', '"Line one\nline two"'];

export const SHAPES = {
  plain: { columns: SIX },
  quoted: { columns: SIX, line: (cells) => `"${cells.join('","')}"\r\n` },
  wide: { columns: { ...SIX, ...WIDE } },
  composite: {
    columns: { shop: ['INTEGER', (order) => order.index % 50], ...SIX },
    key: ['shop', 'order_no'],
  },
  gzip: { columns: SIX, gzip: true },
  narrow: {
    columns: { order_no: ['BIGINT', (order) => order.index], amount: SIX.amount, status: SIX.status },
  },
  notes: { columns: { ...SIX, note: ['VARCHAR', pick(NOTES)] } },
  semicolons: {
    columns: { ...SIX, amount: ['DECIMAL(18,2)', (order) => yuan(order.cents).replace('.', ',')] },
    line: (cells) => `${cells.join(';')}\r\n`,
    options: ", delim = ';', decimal_separator = ','",
  },
  thousands: {
    columns: {
      ...SIX,
      amount: ['DECIMAL(18,2)', (order) => `"${yuan(13 * order.cents).replace(/\B(?=(\d{3})+\.)/g, ',')}"`],
    },
    options: ", thousands = ','",
  },
  strangers: { columns: { ...SIX, order_no: ['VARCHAR', (order, side) => `${side[0]}${order.order_no}`] } },
};

/** Writes one side as delimited text, and returns its path. */
export async function writeOrders(folder, { columns, line = (cells) => `${cells}\n`, gzip }, count, side) {
  const fills = Object.values(columns).map(([, fill]) => fill);
  function* lines() {
    yield line(Object.keys(columns));
    for (const order of orders(count, side)) yield line(fills.map((fill) => fill(order, side)));
  }
  const path = `${folder}/${side}.csv`;
  await writeLines(path, lines());
  if (!gzip) return path;
  await pipeline(createReadStream(path), createGzip(), createWriteStream(`${path}.gz`));
  rmSync(path);
  return `${path}.gz`;
}

/** Writes their side as a provider's bill. Returns its path, and the size of its text. */
export async function writeBill(folder, provider, count) {
  const path = `${folder}/${provider}.csv`;
  if (provider === 'wechat') await writeLines(path, wechatBill(orders(count, 'theirs')));
  else await writeLines(path, alipayBill(orders(count, 'theirs')), gb18030);
  const text = readFileSync(path);
  if (provider !== 'alipay.zip') return { path, bytes: text.length };
  writeFileSync(`${folder}/${provider}`, zip({ 'details.csv': text }));
  return { path: `${folder}/${provider}`, bytes: text.length };
}
