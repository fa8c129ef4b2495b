import type { SourceSettings } from '../model/profile.ts';
import type { Sides } from '../model/sides.ts';
import type { Table } from './table.ts';

export type Question = { text: string; options: string[] };

/** Gives the index of the chosen option, or undefined to leave the choice open. */
export type Ask = (question: Question) => number | undefined | Promise<number | undefined>;

/** An answer to a question, with what it adds to the settings of each table, and the profile's `key` if it sets that. */
export type Option = { label: string; changes: [Table, SourceSettings][]; key?: string[] | undefined };

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** Joins two values of a setting. A list gains items, and a mapping gains members. */
function merge(old: unknown, added: unknown): unknown {
  if (Array.isArray(old) && Array.isArray(added)) return [...old, ...added];
  if (!isObject(old) || !isObject(added)) return added;
  const merged = Object.entries(added).map(([name, value]) => [name, merge(old[name], value)]);
  return { ...old, ...Object.fromEntries(merged) };
}

/** Puts a table's settings where they belong in a profile. */
const toProfilePart = ({ side, name }: Table, settings: SourceSettings): object => ({
  [side]: name ? { sources: { [name]: settings } } : settings,
});

export const toProfile = (changes: Option['changes']): object =>
  changes.reduce(
    (profile, [table, settings]) => merge(profile, toProfilePart(table, settings)) as object,
    {},
  );

export function addSettings(table: Table, settings: SourceSettings): void {
  table.settings = merge(table.settings, settings) as SourceSettings;
}

export const NOT_CHOSEN = 'not chosen yet';

/** Names a column that does not exist, so that `reconcile` refuses to run, and cannot hide anything, until it is chosen. */
export const requireChoice = (table: Table, field: string): void =>
  addSettings(table, { columns: { [field]: NOT_CHOSEN } });

/** A choice that the data did not settle, and what to add to the profile for each answer. */
export type OpenChoice = { question: string; options: { label: string; profile: object }[] };

const takeFirstSentence = (text: string): string => text.split(/(?<=\.) /)[0]!;

/** Records what was chosen and why, and what was not. */
export class Choices {
  readonly evidence: string[] = [];
  readonly open: OpenChoice[] = [];
  /** The fields of a key of two columns, once that is chosen. */
  key: string[] | undefined;
  private readonly ask: Ask | undefined;

  constructor(ask: Ask | undefined) {
    this.ask = ask;
  }

  decide(evidence: string, ...changes: Option['changes']): void {
    this.evidence.push(evidence);
    for (const [table, settings] of changes) addSettings(table, settings);
  }

  /** Asks if there is anyone to ask. Otherwise, and if they give no answer, the choice is left open. */
  async offer<Chosen extends Option>(question: string, options: Chosen[]): Promise<Chosen | undefined> {
    const labels = options.map(({ label }) => label);
    const answer = options.length > 0 ? await this.ask?.({ text: question, options: labels }) : undefined;
    const chosen = answer === undefined ? undefined : options[answer];
    if (chosen) this.decide(`${takeFirstSentence(question)} You chose: ${chosen.label}.`, ...chosen.changes);
    else {
      const toOpenOption = ({ label, changes, key }: Option): OpenChoice['options'][number] => ({
        label,
        profile: {
          ...(key && { key }),
          ...toProfile(changes.filter(([, settings]) => Object.keys(settings).length > 0)),
        },
      });
      this.open.push({ question, options: options.map(toOpenOption) });
    }
    return chosen;
  }
}

/** A column that fits on all but this share of the rows may be the right one, and those rows the findings. */
const RIVAL_GAP = 0.12;
const RIVAL_ROWS = 3;

/** Tells whether a second candidate is too close to the best one to be dismissed. */
export const isRival = (score: number, best: number): boolean =>
  score > best / 2 && best - score <= Math.max(RIVAL_ROWS, RIVAL_GAP * best);

/** While a choice is open, keeps a run from silently using a column that only happens to have the field's name. */
export function blockDefaultColumn(table: Table, field: string): void {
  if (!table.isStatement && table.columns.includes(field)) requireChoice(table, field);
}

/** Gives each table the settings of a fit, unless an earlier file has settled them already. */
export function listChanges(
  tables: Sides<Table>,
  member: 'key' | 'amount',
  settings: Sides<SourceSettings>,
): Option['changes'] {
  const undecided = [tables.ours, tables.theirs].filter((table) => !table[member]);
  return undecided.map((table) => [table, settings[table.side]]);
}
