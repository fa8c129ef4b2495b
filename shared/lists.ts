/** Consecutive runs of at most `size` items. */
export const chunks = <T>(items: readonly T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );

/** 0, 1, … count - 1. */
export const range = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

export const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

/** Orders numbers or bigints by value, and texts by their code units, whatever the locale. */
export const compareAscending = <T>(a: T, b: T): number => (a < b ? -1 : a === b ? 0 : 1);

/** A copy in random order, by Fisher and Yates's method. `random` is the one in Services. */
export function shuffled<T>(items: readonly T[], random: () => number): T[] {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [result[last], result[other]] = [result[other]!, result[last]!];
  }
  return result;
}
