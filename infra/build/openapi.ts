import '../lua-loader.ts';
import { type JsonSchema, toJsonSchema } from '@valibot/to-json-schema';
import type { GenericSchema } from 'valibot';
import manifest from '../../package.json' with { type: 'json' };
import { isPage } from '../../shared/http/authenticate.ts';
import { MAX_IDEMPOTENCY_KEY_LENGTH } from '../../shared/http/parse.ts';
import { type Route, successStatus, takesIdempotencyKey } from '../../shared/http/route.ts';

/** Checks that JSON Schema cannot express, such as "a real time zone", are left out. */
function jsonSchema(schema: GenericSchema, typeMode: 'input' | 'output'): JsonSchema {
  const { $schema: _, ...converted } = toJsonSchema(schema, {
    target: 'draft-2020-12',
    errorMode: 'ignore',
    typeMode,
  });
  return converted;
}

function parameters(where: 'path' | 'query', schema: GenericSchema | undefined): object[] {
  const { properties = {}, required = [] } = schema ? jsonSchema(schema, 'input') : {};
  return Object.entries(properties).map(([name, each]) => ({
    name,
    in: where,
    required: required.includes(name),
    schema: each,
  }));
}

const idempotencyKey = ({ idempotency }: Route): object => ({
  name: 'Idempotency-Key',
  in: 'header',
  description: 'For 24 hours, a repeat under the same key gets the first answer and changes nothing.',
  required: idempotency === 'required',
  schema: { type: 'string', minLength: 1, maxLength: MAX_IDEMPOTENCY_KEY_LENGTH },
});

function security(route: Route): object[] {
  if (route.scope === 'public') return [];
  if (route.scope === 'jwt') return [{ jwt: [] }];
  return [{ apiKey: [route.scope] }, ...(isPage(route) ? [{ apiKeyAsPassword: [route.scope] }] : [])];
}

function operation(route: Route, tag: string): object {
  const { body, reply, consumes = 'application/json', produces = 'application/json' } = route;
  const problem = { $ref: '#/components/responses/Problem' };
  return {
    operationId: route.name,
    summary: route.summary,
    tags: [tag],
    security: security(route),
    parameters: [
      ...parameters('path', route.params),
      ...parameters('query', route.query),
      ...(takesIdempotencyKey(route) ? [idempotencyKey(route)] : []),
    ],
    requestBody: body && { required: true, content: { [consumes]: { schema: jsonSchema(body, 'input') } } },
    responses: {
      [successStatus(route)]: {
        description: 'Success',
        content: reply && { [produces]: { schema: jsonSchema(reply, 'output') } },
      },
      '4XX': problem,
      503: problem,
    },
  };
}

const COMPONENTS = {
  securitySchemes: {
    apiKey: { type: 'http', scheme: 'bearer', description: 'A key from `tallyset key`' },
    apiKeyAsPassword: {
      type: 'http',
      scheme: 'basic',
      description: 'For pages: any name, and a key as the password',
    },
    jwt: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' },
  },
  responses: {
    Problem: {
      description: 'An RFC 9457 problem document. `code` is stable; `detail` is for people.',
      content: {
        'application/problem+json': {
          schema: {
            type: 'object',
            required: ['title', 'status', 'code', 'detail'],
            properties: {
              title: { type: 'string' },
              status: { type: 'integer' },
              code: { type: 'string' },
              detail: { type: 'string' },
            },
          },
        },
      },
    },
  },
};

/** The OpenAPI 3.1 document of these functions' route tables. */
export async function suiteOpenApi(functions: readonly string[]): Promise<object> {
  const paths: Record<string, Record<string, object>> = {};
  for (const name of functions) {
    const { routes }: { routes: Route[] } = await import(`../../functions/${name}/routes.ts`);
    for (const route of routes) {
      paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation(route, name) };
    }
  }
  const { description, version, license } = manifest;
  return {
    openapi: '3.1.0',
    info: { title: 'Tallyset', description, version, license: { name: license, identifier: license } },
    servers: [{ url: '/' }],
    tags: functions.map((name) => ({ name, description: `The routes of the ${name} function` })),
    paths,
    components: COMPONENTS,
  };
}
