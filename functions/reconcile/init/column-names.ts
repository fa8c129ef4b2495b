// What the name of a column suggests. These only choose between columns that the data fit equally well.

export const AMOUNT_NAME =
  /amount|amt|total|gross|price|sum|value|betrag|brutto|montant|importe|金额|总价|实付/;

export const QUANTITY_NAME = /qty|quantity|(^|_)(count|units|items)$|menge|数量|件数/;

/** A document, one of its lines, or the place that numbers its documents. */
export const KEY_PART_NAME =
  /(^|_)(order|invoice|receipt|ticket|doc|document|number|num|no|nr|sn|line|seq|pos|position|shop|store|branch|outlet|till|terminal)(_?(id|code|no))?$|号$|门店|店铺/;
