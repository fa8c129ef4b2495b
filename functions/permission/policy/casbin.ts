import { joinParts } from '../patterns.ts';
import { BadLine } from './refusals.ts';
import type { Row } from './rows.ts';

/** Which of Casbin's RBAC models a file was written for. */
interface Model {
  domains: boolean;
  effects: boolean;
}

export const isCasbin = ({ type }: Row): boolean => type === 'p' || type === 'g';

/** Casbin's readers differ over these: some join values inside brackets, and trim or unquote a second time. */
export const readsAlike = (value: string): boolean =>
  !/""|^".*"$|^\s|\s$/.test(value) &&
  (!/[()]/.test(value) || value.split('(').length === value.split(')').length);

// If the file's model took * for a pattern, reading it as text narrows an allow, which is safe, or a deny, which is not.
const STAR_AND_DENY = 'it holds *, which is plain text here, so a deny might apply more narrowly than it did';
const hasStar = ({ values }: Row): boolean => values.some((value) => value.includes('*'));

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
    throw new BadLine(
      'a value has an unpaired bracket, or quotes or spaces inside its quotes, which Casbin may alter',
    );
  return values;
}

/** Returns a function that restates a `p` or `g` row in the full format, with its domain. */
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
    if (row.type === 'g') {
      const [subject, role, domain] = valuesOf(row, linkColumns);
      if (effects && hasStar(row)) throw new BadLine(STAR_AND_DENY);
      return { type: roles.has(subject) ? 'role' : 'grant', values: [subject!, role!], domain };
    }
    const [subject, ...rest] = valuesOf(row, ruleColumns);
    const domain = domains ? rest.shift() : undefined;
    const [object, action, effect = 'allow'] = rest as [string, string, string?];
    if (effect !== 'allow' && effect !== 'deny')
      throw new BadLine(`the effect is "${effect}", and must be allow or deny, in lower case`);
    if (effect === 'deny' && hasStar(row)) throw new BadLine(STAR_AND_DENY);
    const kind = roles.has(subject) ? 'role' : 'user';
    return { type: effect, values: [kind, subject!, joinParts(action, object)], domain };
  };
}
