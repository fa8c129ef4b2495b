import * as v from 'valibot';
import type { Page } from '../page.ts';
import { integerText } from './fields.ts';

const BAD_CURSOR = 'is not a cursor from this list';

/** The `cursor` and `limit` of a list's query. `position` describes what the list's cursors hold. */
export const pageQuery = <Position extends v.GenericSchema>(
  position: Position,
): {
  cursor: v.OptionalSchema<v.GenericSchema<string, v.InferOutput<Position>>, undefined>;
  limit: v.OptionalSchema<v.GenericSchema<string, number>, string>;
} => ({
  cursor: v.optional(
    v.pipe(
      v.string(),
      v.maxLength(8000, BAD_CURSOR),
      v.transform((cursor) => Buffer.from(cursor, 'base64url').toString()),
      v.parseJson(undefined, BAD_CURSOR),
      v.check((value) => v.is(position, value), BAD_CURSOR),
    ),
  ),
  limit: v.optional(integerText(1, 1000), '100'),
});

export const list = <Item extends v.GenericSchema>(
  item: Item,
): v.ObjectSchema<
  { items: v.ArraySchema<Item, undefined>; next: v.GenericSchema<string | null> },
  undefined
> => v.object({ items: v.array(item), next: v.nullable(v.string()) });

/** A page as the API gives it, with its position made an opaque cursor. */
export const toList = <Item>({ items, next }: Page<Item, unknown>): Page<Item, string> => ({
  items,
  next: next === null ? null : Buffer.from(JSON.stringify(next)).toString('base64url'),
});
