// Makes a shop's order table, in a random layout, and the provider's statement for it, with differences planted.
import { range, shuffled } from '../../../shared/lists.ts';
import {
  adyenReport,
  alipayBill,
  gb18030,
  paypalActivity,
  paypalReport,
  stripePayments,
  stripeReport,
  wechatBill,
} from '../read/statements.ts';

export const PROVIDERS = {
  wechat: (orders) => [...wechatBill(orders)].join(''),
  alipay: (orders) => gb18030([...alipayBill(orders)].join('')),
  stripeReport,
  stripePayments,
  adyenReport,
  paypalReport,
  paypalActivity,
};

/** The English and Chinese names that each column may have. Some decoys have the very names that are the defaults. */
const NAMES = {
  key: ['order_sn out_trade_no Reference orderId', '订单号 单号 商户单号'],
  id: ['id row_id order_id', '序号 编号'],
  user: ['user_id customer buyer_no', '用户 会员号'],
  cart: ['cart_no basket order_no', '购物车号 父单号'],
  amount: ['pay_fee paid total charged', '实付 支付金额 应收'],
  listPrice: ['list_price amount subtotal', '原价 订单金额'],
  shipping: ['shipping tax cost', '运费 税额'],
  status: ['pay_state state phase flag', '状态 支付状态 阶段'],
  city: ['city region type', '城市 类型'],
  quantity: ['qty items', '数量 件数'],
  currency: ['ccy currency_code cur', '币种 单位'],
  time: ['paid_at pay_time ts', '支付时间 时间'],
};

function createRandom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

const formatTime = (instant) => new Date(instant).toISOString().slice(0, 19).replace('T', ' ');

/** Returns both files, and each planted difference as `KEY kind`. */
export function createShop(seed, provider, [fewest, most] = [80, 300]) {
  const random = createRandom(seed);
  const upTo = (count) => Math.floor(random() * count);
  const pick = (choices) => choices[upTo(choices.length)];

  const [paid, shipped, unpaid, closed, refunded, rare] = shuffled(
    pick([[1, 2, 3, 4, 5, 9], [0, 10, 20, 30, 40, 50], [...'ABCDEF'], [...'甲乙丙丁戊己']]),
    random,
  );
  const states = [
    [paid, 50],
    [shipped, pick([0, 25])],
    [unpaid, 15],
    [closed, pick([0, 12])],
    [refunded, pick([0, 10])],
  ];
  const deck = states.flatMap(([state, weight]) => Array(weight).fill(state));
  const makeKey = pick([
    (at) => `SO${700_000 + 3 * at}`,
    (at) => `${20270101_000_000 + 7 * at}`,
    (at) => `${1000 + at}`,
  ]);
  const discountShare = pick([0.3, 0.5, 1]);
  const orders = range(fewest + upTo(most - fewest)).map((at) => {
    const cents = 100 + upTo(90_000);
    return {
      at,
      order_no: makeKey(at),
      outer_order_no: `42000${10_000_000 + upTo(89_999_999)}`,
      cents,
      listPrice: cents + (random() < discountShare ? 100 + upTo(900) : 0),
      state: pick(deck),
      instant: Date.UTC(2027, 0, 1) + 1000 * upTo(86_000),
    };
  });

  const toStatementRow = (order) => ({ ...order, time: formatTime(order.instant) });
  let theirs = orders.flatMap((order) => {
    if (order.state === unpaid || order.state === closed) return [];
    const payment = toStatementRow(order);
    return order.state === refunded ? [payment, { ...payment, cents: -order.cents }] : [payment];
  });
  const hasCurrency = random() < 0.5;
  const untouched = shuffled(orders, random);
  const take = (state) => {
    const at = untouched.findIndex((order) => order.state === state);
    return at < 0 ? undefined : untouched.splice(at, 1)[0];
  };
  const dropFromStatement = (order, isDropped = () => true) => {
    theirs = theirs.filter((row) => row.order_no !== order.order_no || !isDropped(row));
  };
  const refund = (order) => ({ ...toStatementRow(order), cents: -order.cents });
  /** Each plants one difference of some kind, in an order that was paid unless it names another state. */
  const plants = [
    ['onlyOurs', (order) => dropFromStatement(order)],
    ['onlyTheirs', (order) => orders.splice(orders.indexOf(order), 1)],
    ['mismatch', (order) => Object.assign(order, { cents: order.cents + 1 + upTo(500) })],
    ['duplicate', (order) => theirs.push(toStatementRow(order))],
    ['onlyTheirs', (order) => theirs.push(refund(order))],
    ['mismatch', (order) => Object.assign(order, { state: unpaid })],
    ['mismatch', (order) => Object.assign(order, { state: rare })],
    ['onlyOurs', (order) => dropFromStatement(Object.assign(order, { state: rare }))],
  ];
  if (hasCurrency) plants.push(['mismatch', (order) => Object.assign(order, { currency: 'USD' })]);
  if (orders.some(({ state }) => state === refunded))
    plants.push(['onlyOurs', (order) => dropFromStatement(order, ({ cents }) => cents < 0), refunded]);
  const planted = shuffled(plants, random)
    .slice(0, 1 + upTo(5))
    .flatMap(([kind, plant, state = paid]) => {
      const order = take(state);
      if (!order) return [];
      plant(order);
      return `${order.order_no} ${kind}`;
    });

  const formatMoney = pick([String, (cents) => (cents / 100).toFixed(2), (cents) => String(cents / 100)]);
  const zoneShift = pick([0, -8 * 3_600_000]);
  const columns = {
    key: (order) => order.order_no,
    id: (order) => 990 + order.at,
    user: () => 1000 + upTo(400),
    cart: () => makeKey(5000 + upTo(5000)),
    amount: (order) => formatMoney(order.cents),
    listPrice: (order) => formatMoney(order.listPrice),
    shipping: () => formatMoney(pick([0, 500, 800])),
    status: (order) => order.state,
    city: () => pick(['north', 'south', 'east']),
    quantity: () => 1 + upTo(4),
    ...(hasCurrency && { currency: (order) => order.currency ?? 'CNY' }),
    time: (order) => formatTime(order.instant + zoneShift - 1000 * upTo(60)),
  };
  const language = upTo(3);
  const roles = shuffled(Object.keys(columns), random);
  const header = roles.map((role, at) => (language < 2 ? pick(NAMES[role][language].split(' ')) : `c${at}`));
  const lines = [header, ...orders.map((order) => roles.map((role) => columns[role](order)))];
  const delimiter = pick([',', '\t']);
  return {
    ours: lines.map((cells) => `${cells.join(delimiter)}\n`).join(''),
    theirs: PROVIDERS[provider](shuffled(theirs, random)),
    planted: planted.sort(),
  };
}
