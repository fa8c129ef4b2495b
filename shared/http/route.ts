import type { APIGatewayProxyEventV2 } from 'aws-lambda';
import type { GenericSchema, InferOutput } from 'valibot';
import type { Idempotency } from '../redis/script.ts';
import type { Services } from '../services.ts';

export interface Caller {
  /** The API key's name, a token's subject, or empty on a public route. */
  name: string;
  scopes: readonly string[];
  /** The one tenant that the key may touch, if it is bound. */
  tenant?: string;
}

export interface RouteRequest<Params = unknown, Query = unknown, Body = unknown> {
  params: Params;
  query: Query;
  body: Body;
  caller: Caller;
  /** Pass it to the script that writes. */
  idempotency: Idempotency | undefined;
  event: APIGatewayProxyEventV2;
  /** Sent with the reply, and with a problem too. */
  replyHeaders: Record<string, string>;
}

/** One entry of a route table, which yields routing, validation, types and OpenAPI. */
export interface Route<
  S extends Services = Services,
  Params extends GenericSchema = GenericSchema,
  Query extends GenericSchema = GenericSchema,
  Body extends GenericSchema = GenericSchema,
  Reply extends GenericSchema = GenericSchema,
> {
  /** The operation's name in generated clients. */
  name: string;
  summary: string;
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'OPTIONS';
  path: string;
  /** `jwt` takes the subject of a token that API Gateway has verified. */
  scope: `${string}:${string}` | 'public' | 'jwt';
  params?: Params;
  /** Without a schema, the query and the body must be empty. */
  query?: Query;
  body?: Body;
  /** Without one the status is 204. */
  reply?: Reply;
  status?: 201 | 202;
  /** The media type of a body or a reply that is text, not JSON. */
  consumes?: string;
  produces?: string;
  /** Optional on anything but GET, unless this says otherwise. */
  idempotency?: 'required' | 'none';
  handle(
    request: RouteRequest<InferOutput<Params>, InferOutput<Query>, InferOutput<Body>>,
    services: S,
  ): Promise<InferOutput<Reply>>;
}

/** Infers a handler's types from the schemas beside it. */
export const route = <
  Params extends GenericSchema,
  Query extends GenericSchema,
  Body extends GenericSchema,
  Reply extends GenericSchema,
  S extends Services = Services,
>(
  definition: Route<S, Params, Query, Body, Reply>,
): Route<S> => definition;

export const takesIdempotencyKey = ({
  method,
  idempotency,
}: Pick<Route, 'method' | 'idempotency'>): boolean => method !== 'GET' && idempotency !== 'none';

export const successStatus = ({ status, reply }: Pick<Route, 'status' | 'reply'>): number =>
  status ?? (reply ? 200 : 204);
