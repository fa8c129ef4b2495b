/** A difference is the first set without all the others. */
export const OPERATIONS = ['intersection', 'union', 'difference'] as const;
export type Operation = (typeof OPERATIONS)[number];
