import { joinParts } from '../patterns.ts';
import { BadLine, unknownType } from './refusals.ts';
import { isCasbin, type Row } from './rows.ts';

/** Which of Casbin's RBAC models a file was written for. */
interface Model {
  domains: boolean;
  effects: boolean;
}

/** Casbin's readers differ over these: some join values inside brackets, and trim or unquote a second time. */
export const readsAlike = (value: string): boolean =>
  !/""|^".*"$|^\s|\s$/.test(value) &&
  (!/[()]/.test(value) || value.split('(').length === value.split(')').length);

/** The marks of keyMatch, its variants and regexMatch: `/a/*`, `/a/:id`, `/a/{id}`, `^a$`, `GET|POST`. */
const PATTERN = /\*|\/:\w|\{\w+\}|^\^|\$$|\|/;

/**
 * If a file's model matched patterns, reading them as text narrows an allow, which is safe, or a deny, which is not.
 * Names are tested for a star alone, since ids such as `auth0|42` are common.
 */
export const mayBePattern = (names: (string | undefined)[], target: string[] = []): boolean =>
  names.some((name) => name?.includes('*')) || target.some((value) => PATTERN.test(value));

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
  return { domains, effects: ruleLength === 4 + Number(domains) };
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
    if (type === 'role') roles.add(values[0]);
  }

  return (row) => {
    if (row.type === 'role' && row.values.length === 1 && !domains) return row;
    if (!isCasbin(row)) throw unknownType(row.type, 'p or g');
    if (row.type === 'g') {
      const [subject, role, domain] = valuesOf(row, linkColumns);
      if (effects && mayBePattern(row.values)) throw new BadLine(NARROWED);
      return { type: roles.has(subject) ? 'role' : 'grant', values: [subject!, role!], domain };
    }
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
