// What a column's name, or a status, suggests. A word never decides alone: the rows must agree with it.

export const AMOUNT_NAME =
  /amount|amt|total|gross|price|sum|value|betrag|brutto|montant|importe|金额|总价|实付|(^|_)(paid|charged|pay_fee)$/;

/** A price before discounts, which equals the payment only where there was none. */
export const LIST_PRICE_NAME = /list_?price|original|sub_?total|原价|标价/;

export const STAGE_NAME = /(^|_)(phase|stage)$|阶段/;

export const QUANTITY_NAME = /qty|quantity|(^|_)(count|units|items)$|menge|数量|件数/;

/** Who bought, or what. On a quiet day each row has another, but that does not last. */
export const BUYER_OR_ARTICLE_NAME = /customer|buyer|user|member|sku|product|article|用户|会员|客户|商品/;

/** A document, one of its lines, or the place that numbers its documents. */
export const KEY_PART_NAME =
  /(^|_)(order|invoice|receipt|ticket|doc|document|number|num|no|nr|sn|line|seq|pos|position|shop|store|branch|outlet|till|terminal)(_?(id|code|no))?$|号$|门店|店铺/;

/** The status of an order that has not reached its payment, or never will. Some shops use these words otherwise. */
export const BEFORE_PAYMENT = /^(new|created|draft|open|placed|(trade_)?closed|新建|已创建|已下单|草稿)$/i;

/** The status of an order that is being prepared or is on its way. */
export const AFTER_PAYMENT = /^(processing|packed|shipping|trade_finished|待发货|待收货|配送中)$/i;
