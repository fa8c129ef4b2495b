import { type GenericSchema, object } from 'valibot';
import { hasClientMethod, isPaged } from '../../library/client.ts';
import { REQUEST_FAILED, suiteUnreachable } from '../../library/remote.ts';
import { toFieldName } from '../../library/request.ts';
import type { FunctionDefinition } from '../../shared/definition.ts';
import { convertToJsonSchema } from '../../shared/http/openapi.ts';
import { statusOf } from '../../shared/http/reply.ts';
import { listProblems, type Route, takesIdempotencyKey } from '../../shared/http/route.ts';
import type { ProblemType } from '../../shared/problems.ts';
import { type Field, indent, listFields, writeDocComment, writeObject, writeType } from './type-text.ts';

// Writes the package's declaration files from the route tables. They import nothing outside the package.

const capitalize = (name: string): string =>
  name.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());

const listInputFields = (schema: GenericSchema | undefined): Field[] =>
  schema ? listFields(convertToJsonSchema(schema, 'input')) : [];

/** A URL holds only text, but a method takes a number or a boolean where the route reads one. */
function listUrlFields(schema: GenericSchema | undefined): Field[] {
  const parsed = schema ? listFields(convertToJsonSchema(schema, 'output')) : [];
  return listInputFields(schema).map((field, index) => {
    if (field.name === 'cursor')
      return { ...field, type: 'string', description: 'The `next` of the last page.' };
    if (field.type === '"true" | "false"') return { ...field, type: 'boolean' };
    return parsed[index]!.type === 'number' ? { ...parsed[index]!, required: field.required } : field;
  });
}

const IDEMPOTENCY_KEY: Field = {
  name: 'idempotencyKey',
  type: 'string',
  required: false,
  description: 'For 24 hours, a repeat under the same key gets the first answer and changes nothing.',
};

/** The fields of a method's one argument. */
export const listArgumentFields = (route: Route): Field[] => [
  ...listUrlFields(route.params),
  ...listUrlFields(route.query),
  ...listInputFields(route.headers).map((field) => ({ ...field, name: toFieldName(field.name) })),
  ...(route.consumes ? [{ name: 'body', type: 'string', required: true }] : listInputFields(route.body)),
  ...(takesIdempotencyKey(route) ? [IDEMPOTENCY_KEY] : []),
];

function writeProblem({ kind, code, fields }: ProblemType): string {
  const members = listFields(convertToJsonSchema(object(fields), 'output'));
  const extra = members.length > 0 ? `, ${writeObject(members).replace(/\s+/g, ' ')}` : '';
  return `ProblemWith<${statusOf(kind)}, '${code}'${extra}>`;
}

function writeRouteTypes(route: Route): string {
  const name = capitalize(route.name);
  const reply = route.reply ? writeType(convertToJsonSchema(route.reply, 'output')) : 'void';
  const problems = [...listProblems(route).map(writeProblem), 'ClientProblem'];
  return `export interface ${name}Input ${writeObject(listArgumentFields(route))}
export type ${name}Reply = ${reply};
export type ${name}Problem =\n${problems.map((problem) => `  | ${problem}`).join('\n')};
`;
}

function writeMethod(route: Route): string {
  const name = capitalize(route.name);
  const input = listArgumentFields(route).some(({ required }) => required) ? 'input' : 'input?';
  const codes = new Set(route.problems?.map(({ code }) => code));
  const lines = [
    `${route.summary}.`,
    '',
    `\`${route.method} ${route.path}\`, scope \`${route.scope}\`.`,
    ...(codes.size > 0 ? [`@throws ${[...codes].join(', ')}`] : []),
  ];
  return `/**\n${lines.map((line) => ` * ${line}`.trimEnd()).join('\n')}\n */
${route.name}(${input}: ${name}Input, options?: CallOptions): ${isPaged(route) ? 'Pages' : 'Promise'}<${name}Reply>;`;
}

function writeFunctionTypes({ name, routes }: FunctionDefinition): string {
  const methods = routes.filter(hasClientMethod);
  return `${methods.map(writeRouteTypes).join('\n')}
${writeDocComment(`The methods of the ${name} function.`)}
export interface ${capitalize(name)}Client extends Closable {
${indent(methods.map(writeMethod).join('\n'))}
}
`;
}

/** `types.d.ts`, which every entry of the package shares. */
export function writeSharedTypes(definitions: readonly FunctionDefinition[]): string {
  const routes = definitions.flatMap(({ routes }) => routes.filter(hasClientMethod));
  const problems = routes.map(({ name }) => ({ name, type: `${capitalize(name)}Problem`, required: true }));
  return `import type { CallOptions, Closable, Pages, ProblemWith } from './options.js';

/** What the client itself can throw from any method. */
export type ClientProblem =
  | ${writeProblem(suiteUnreachable)}
  | ProblemWith<number, '${REQUEST_FAILED}'>
  | ProblemWith<500, 'misconfigured' | 'redis_error' | 'client_closed'>;

${definitions.map(writeFunctionTypes).join('\n')}
/** The methods of every function. */
export interface Client extends ${definitions.map(({ name }) => `${capitalize(name)}Client`).join(', ')} {}

/** What each method can throw. */
export interface Problems ${writeObject(problems)}
`;
}

/** The declarations of `tallyset`, or of `tallyset/NAME` when a function is named. */
export const writeEntryTypes = (
  functionName = '',
): string => `import type { ConnectOptions } from './options.js';
import type { ${capitalize(functionName)}Client } from './types.js';

export * from './common.js';
${['', 'reconcile'].includes(functionName) ? "export * from './reconcile-files.js';\n" : ''}
/**
 * With \`redisUrl\`, runs the functions in this process. With \`url\` and \`key\`, calls a deployment.
 * Nothing is opened until the first call.
 */
export declare function connect(options: ConnectOptions): ${capitalize(functionName)}Client;
`;
