import { hash } from 'node:crypto';
import type { APIGatewayProxyEventV2 } from 'aws-lambda';
import * as v from 'valibot';
import { Fault } from '../fault.ts';
import type { Idempotency } from '../redis/script.ts';
import { type Route, type RouteRequest, takesIdempotencyKey } from './route.ts';
import type { Match } from './router.ts';

const NOTHING = v.strictObject({});
export const MAX_IDEMPOTENCY_KEY_LENGTH = 255;
const MAX_MESSAGE_LENGTH = 300;

function explain(issue: v.BaseIssue<unknown>): string {
  if (issue.path?.at(-1)?.origin !== 'key' || !issue.type.endsWith('object')) return issue.message;
  return issue.expected === 'never' ? 'is not a known field' : 'is required';
}

/** Checks outside input. `where` names it in the message. */
export function validate<Schema extends v.GenericSchema>(
  where: string,
  schema: Schema,
  input: unknown,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, input, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const field = [where, v.getDotPath(issue)].filter(Boolean).join('.');
  throw new Fault('invalid', 'invalid_request', `${field}: ${explain(issue)}`.slice(0, MAX_MESSAGE_LENGTH));
}

function readBody({ body, isBase64Encoded }: APIGatewayProxyEventV2, route: Route): unknown {
  const text = isBase64Encoded ? Buffer.from(body ?? '', 'base64').toString() : (body ?? '');
  if (route.consumes) return text;
  try {
    return text ? JSON.parse(text) : {};
  } catch {
    throw new Fault('invalid', 'invalid_json', 'The body is not valid JSON.');
  }
}

/** 132 bits. */
const digest = (value: unknown): string => hash('sha256', JSON.stringify(value), 'base64url').slice(0, 22);

function readIdempotency(
  event: APIGatewayProxyEventV2,
  route: Route,
  resource: unknown,
  content: unknown,
): Idempotency | undefined {
  const key = event.headers['idempotency-key'];
  if (!takesIdempotencyKey(route) || (key === undefined && route.idempotency !== 'required'))
    return undefined;
  if (!key || key.length > MAX_IDEMPOTENCY_KEY_LENGTH) {
    const message = `Send an Idempotency-Key header of 1 to ${MAX_IDEMPOTENCY_KEY_LENGTH} characters.`;
    throw new Fault('invalid', 'invalid_idempotency_key', message);
  }
  return { id: digest([key, route.method, route.path, resource]), fingerprint: digest(content) };
}

export function parseRequest(
  event: APIGatewayProxyEventV2,
  { route, params: pathParams }: Match,
): Pick<RouteRequest, 'params' | 'query' | 'body' | 'idempotency'> {
  const params = validate('path', route.params ?? NOTHING, pathParams);
  const query = validate('query', route.query ?? NOTHING, event.queryStringParameters ?? {});
  const body = validate('body', route.body ?? NOTHING, readBody(event, route));
  return { params, query, body, idempotency: readIdempotency(event, route, params, [query, body]) };
}
