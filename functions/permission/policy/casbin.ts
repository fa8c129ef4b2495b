import { joinParts } from '../patterns.ts';
import { BadLine, unknownType } from './refusals.ts';
import { type Row, UNHELD_ROLE } from './rows.ts';

/** Which of Casbin's RBAC models a file was written for. */
interface Model {
  domains: boolean;
  effects: boolean;
}

/** Casbin's readers differ over these: some join values inside brackets, and trim or unquote a second time. */
export const readsAlike = (value: string): boolean =>
  !/""|^".*"$|^\s|\s$/.test(value) &&
  (!/[()]/.test(value) || value.split('(').length === value.split(')').length);

const PATTERNS = [
  // keyMatch and its variants: `/a/*`, `/a/:id`, `/a/{id}`
  /\*|\/:\w|\{\w+\}/,
  // regexMatch: `^a$`, `GET|POST`, `.+`, `\d+`, `[0-9]`
  /^\^|\$$|\||\.\+|\\\w\+|\[\w-\w/,
  // ipMatch: `10.0.0.0/8`
  /^\d+(\.\d+){3}\/\d+$/,
];

/**
 * If a file's model matched patterns, reading them as text narrows an allow, which is safe, or a deny, which is not.
 * Names are tested for a star alone, since ids such as `auth0|42` are common.
 */
export const mayBePattern = (names: (string | undefined)[], target: string[] = []): boolean =>
  names.some((name) => name?.includes('*')) ||
  target.some((value) => PATTERNS.some((pattern) => pattern.test(value)));

const NARROWED = 'it looks like a pattern but would be read as text, so a deny might cover less than it did';

/** A file does not name its model, but the number of values on its lines tells. */
function modelOf(rows: Row[]): Model {
  const rules = rows.filter(({ type }) => type === 'p');
  const ruleLength = rules[0]?.values.length;
  const linkLength = rows.find(({ type }) => type === 'g')?.values.length;
  const endsInEffect = ({ values }: Row): boolean => /^(allow|deny)$/i.test(values.at(-1) ?? '');
  const domains = linkLength
    ? linkLength === 3
    : ruleLength === 5 || (ruleLength === 4 && !rules.some(endsInEffect));
  // If every rule ends in an effect but is a value short, a deny must not pass for an action that is allowed.
  const effects = ruleLength === 4 + Number(domains) || (rules.length > 0 && rules.every(endsInEffect));
  return { domains, effects };
}

function valuesOf({ type, values }: Row, columns: string[]): string[] {
  if (values.length !== columns.length)
    throw new BadLine(
      `it has ${values.length} values, where this file needs "${[type, ...columns].join(', ')}"`,
    );
  if (values.includes('')) throw new BadLine(`the ${columns[values.indexOf('')]} is empty`);
  if (!values.every(readsAlike))
    throw new BadLine('a value has an unpaired bracket or nested quotes, which Casbin may alter');
  return values;
}

/** Returns a function that restates a row of a Casbin file in the full format, with its domain. */
export function casbinTranslator(rows: Row[]): (row: Row) => Omit<Row, 'line'> & { domain?: string } {
  const { domains, effects } = modelOf(rows);
  const domain = domains ? ['domain'] : [];
  const linkColumns = ['subject', 'role', ...domain];
  const ruleColumns = ['subject', ...domain, 'object', 'action', ...(effects ? ['effect'] : [])];

  const roles = new Set<string | undefined>();
  for (const { type, values } of rows) {
    if (type === 'g') roles.add(values[1]);
    if (type === UNHELD_ROLE) roles.add(values[0]);
  }

  return (row) => {
    if (row.type === UNHELD_ROLE && !domains) return { type: 'role', values: valuesOf(row, ['role']) };
    if (row.type === 'g') {
      const [subject, role, domain] = valuesOf(row, linkColumns);
      if (effects && mayBePattern(row.values)) throw new BadLine(NARROWED);
      return { type: roles.has(subject) ? 'role' : 'grant', values: [subject!, role!], domain };
    }
    if (row.type !== 'p') throw unknownType(row.type, ['p', 'g']);
    const [subject, ...rest] = valuesOf(row, ruleColumns);
    const domain = domains ? rest.shift() : undefined;
    const [object, action, effect = 'allow'] = rest as [string, string, string?];
    if (effect !== 'allow' && effect !== 'deny')
      throw new BadLine(`the effect is "${effect}", and must be allow or deny, in lower case`);
    if (effect === 'deny' && mayBePattern([subject, domain], [object, action])) throw new BadLine(NARROWED);
    const kind = roles.has(subject) ? 'role' : 'user';
    return { type: effect, values: [kind, subject!, joinParts(action, object)], domain };
  };
}
