import { Fault } from '../../../shared/fault.ts';

const MOST_LISTED = 100;
const MAX_DETAIL_LENGTH = 300;

/** What is wrong with one line of a file. */
export class BadLine extends Error {}

export const unknownType = (type: string, expected: string): BadLine =>
  new BadLine(`it starts with "${type.slice(0, 60)}", not with ${expected}; put # before a title or a note`);

/** Gathers what is wrong with a file, so that one attempt shows many mistakes. */
export class Refusals {
  readonly #errors: { line: number; detail: string }[] = [];

  add(line: number, detail: string): void {
    this.#errors.push({ line, detail: detail.slice(0, MAX_DETAIL_LENGTH).toWellFormed() });
    if (this.#errors.length === MOST_LISTED) this.throwIfAny();
  }

  attempt(line: number, read: () => void): void {
    try {
      read();
    } catch (error) {
      if (!(error instanceof BadLine)) throw error;
      this.add(line, error.message);
    }
  }

  throwIfAny(): void {
    if (this.#errors.length === 0) return;
    const errors = this.#errors.toSorted((a, b) => a.line - b.line);
    const shown = errors.slice(0, 5).map(({ line, detail }) => `Line ${line}: ${detail}.`);
    const rest = errors.length > shown.length ? ['More lines are refused too.'] : [];
    throw new Fault('invalid', 'invalid_policy', [...shown, ...rest, 'Nothing was imported.'].join(' '), {
      errors,
    });
  }
}
