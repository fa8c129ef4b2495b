import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonSchema } from '@valibot/to-json-schema';
import type { GenericSchema } from 'valibot';
import { definitions } from '../../functions/index.ts';
import { profileSchema } from '../../functions/reconcile/model/profile.ts';
import { hasClientMethod, isPaged } from '../../library/client.ts';
import type { FunctionDefinition } from '../../shared/definition.ts';
import { convertToJsonSchema } from '../../shared/http/openapi.ts';
import { statusOf } from '../../shared/http/reply.ts';
import { listProblems, type Route, successStatus } from '../../shared/http/route.ts';
import type { ProblemType } from '../../shared/problems.ts';
import { ROOT } from '../build/functions.ts';
import { code, type FieldRow, listFields, outlineFields, writeTable } from './fields.ts';

// Writes the parts of docs/reference/ that the route tables and the profile's schema already know.

/** What stands above this line in a page is written by hand, and is kept. */
const MARK = '<!-- "npm run docs" writes the rest of this page from the code. -->';

const toCells = ({ name, type, byDefault, meaning }: FieldRow): string[] => [
  code(name),
  type,
  byDefault,
  meaning,
];

/** A URL holds only text, so a number's range is in the parsed schema, and its default is in the other. */
function listQueryFields(route: Route): FieldRow[] {
  if (!route.query) return [];
  const parsed = listFields(convertToJsonSchema(route.query, 'output'));
  return listFields(convertToJsonSchema(route.query, 'input'))
    .map((field) => {
      const { type = '' } = parsed.find(({ name }) => name === field.name) ?? {};
      if (!/^(integer|number)/.test(type) || field.name === 'cursor') return field;
      return { ...field, type, byDefault: field.byDefault.replaceAll('"', '') };
    })
    .filter(({ name }) => !(isPaged(route) && ['cursor', 'limit'].includes(name)))
    .map((field) => ({ ...field, name: `?${field.name}` }));
}

const listInputFields = (schema: GenericSchema | undefined): FieldRow[] =>
  schema && schema !== profileSchema ? listFields(convertToJsonSchema(schema, 'input')) : [];

function describeAccess({ scope }: Route): string {
  if (scope === 'public') return 'It needs no key.';
  return scope === 'jwt' ? "It needs a user's token." : `It needs ${code(scope)}.`;
}

function describeRequest(route: Route): string {
  const sentences = [
    `${route.summary}.`,
    describeAccess(route),
    isPaged(route) && 'It is [paged](../../meta.md#read-a-list).',
    route.idempotency === 'required' && 'An `Idempotency-Key` is required.',
    route.idempotency === 'none' && 'It takes no `Idempotency-Key`.',
    route.consumes && `The body is ${code(route.consumes)}.`,
    route.body === profileSchema && 'The body is a [profile](../profile.md).',
  ];
  return sentences.filter(Boolean).join(' ');
}

function describeContent({ reply, produces }: Route): string {
  if (!reply) return 'no body';
  if (reply === profileSchema) return 'the profile';
  return code(produces ?? (outlineFields(convertToJsonSchema(reply, 'output')) || 'application/json'));
}

function writeRoute(route: Route, functionName: string): string {
  const headers = listInputFields(route.headers).map((field) => ({ ...field, name: `${field.name}:` }));
  const fields = [...listQueryFields(route), ...headers, ...listInputFields(route.body)];
  const codes = [...new Set(route.problems?.map((problem) => code(problem.code)))];
  const problems =
    codes.length > 0 ? ` Its [problems](../errors.md#${functionName}): ${codes.join(', ')}.` : '';
  const parts = [
    `## ${route.name}`,
    code(`${route.method} ${route.path}`),
    describeRequest(route),
    fields.length > 0 && writeTable(['Field', 'Type', 'Default', 'Meaning'], fields.map(toCells)),
    `It answers ${successStatus(route)} with ${describeContent(route)}.${problems}`,
  ];
  return parts.filter(Boolean).join('\n\n');
}

const writeRoutesPage = ({ name, routes }: FunctionDefinition): string =>
  [
    `# Routes of ${name}`,
    MARK,
    `[Routes](../routes.md) says how to read this page. The [tour](../../examples/${name}.http) calls each route, and shows its reply.`,
    ...routes.filter(hasClientMethod).map((route) => writeRoute(route, name)),
  ].join('\n\n');

function writeRouteIndex({ name, routes }: FunctionDefinition): string {
  const rows = routes
    .filter(hasClientMethod)
    .map((route) => [
      code(`${route.method} ${route.path}`),
      `[${route.name}](routes/${name}.md#${route.name.toLowerCase()})`,
    ]);
  return `## ${name}\n\n${writeTable(['Route', 'Method of the library'], rows)}`;
}

function writeProblems(heading: string, problems: ProblemType[]): string {
  const rows = [...new Set(problems)]
    .toSorted((a, b) => a.code.localeCompare(b.code, 'en') || statusOf(a.kind) - statusOf(b.kind))
    .map((problem) => [
      code(problem.code),
      String(statusOf(problem.kind)),
      problem.detail,
      Object.keys(problem.fields).map(code).join(', '),
    ]);
  return `## ${heading}\n\n${writeTable(['Code', 'Status', 'Meaning', 'Further fields'], rows)}`;
}

function writeErrors(): string[] {
  const routes = definitions.flatMap((definition) => definition.routes);
  const common = routes.flatMap((route) => listProblems({ ...route, problems: [] }));
  const own = definitions
    .map(({ name, routes }) => ({ name, problems: routes.flatMap((route) => route.problems ?? []) }))
    .filter(({ problems }) => problems.length > 0);
  return [
    writeProblems('Any route', common),
    ...own.map(({ name, problems }) => writeProblems(name, problems)),
  ];
}

/** The two sides have nearly the same settings, so those are listed once. */
function writeProfile(): string[] {
  const schema = convertToJsonSchema(profileSchema, 'input');
  const { ours, theirs } = schema.properties as Record<'ours' | 'theirs', JsonSchema>;
  const [ourFields, theirFields] = [listFields(ours), listFields(theirs)];
  const isIn = (fields: FieldRow[]) => (field: FieldRow) => fields.some(({ name }) => name === field.name);
  const sections = {
    'The whole profile': listFields(schema).filter(({ name }) => !/^(ours|theirs)\./.test(name)),
    'A side or a source': ourFields.filter(isIn(theirFields)),
    'Only in ours': ourFields.filter((field) => !isIn(theirFields)(field)),
    'Only in theirs': theirFields.filter((field) => !isIn(ourFields)(field)),
  };
  return Object.entries(sections)
    .filter(([, fields]) => fields.length > 0)
    .map(
      ([heading, fields]) =>
        `## ${heading}\n\n${writeTable(['Setting', 'Type', 'Default', 'Meaning'], fields.map(toCells))}`,
    );
}

export const REFERENCE_FOLDER: string = join(ROOT, 'docs/reference');

function keepIntroduction(page: string, sections: string[]): [string, string] {
  const [introduction] = readFileSync(join(REFERENCE_FOLDER, page), 'utf8').split(MARK);
  return [page, [introduction!.trim(), MARK, ...sections].join('\n\n')];
}

/** The text that each generated page should have, by its path in docs/reference/. */
export function writeReferencePages(): Map<string, string> {
  const pages: [string, string][] = [
    keepIntroduction('routes.md', definitions.map(writeRouteIndex)),
    keepIntroduction('errors.md', writeErrors()),
    keepIntroduction('profile.md', writeProfile()),
    ...definitions.map((each): [string, string] => [`routes/${each.name}.md`, writeRoutesPage(each)]),
  ];
  return new Map(pages.map(([page, text]) => [page, `${text}\n`]));
}
