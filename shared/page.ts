/** Part of a list. `next` is where the rest starts, or null at the end. */
export interface Page<Item, Position> {
  items: Item[];
  next: Position | null;
}
