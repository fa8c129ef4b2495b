import middy from '@middy/core';
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2, Context } from 'aws-lambda';
import { Fault } from '../fault.ts';
import type { Services } from '../services.ts';
import { describeError, record } from '../telemetry.ts';
import { type ApiKey, parseApiKeys } from './api-keys.ts';
import { authenticate, isPage } from './authenticate.ts';
import { parseRequest } from './parse.ts';
import { problemResponse } from './problem.ts';
import { type Caller, type Route, type RouteRequest, successStatus } from './route.ts';
import { type Match, pathOf, router } from './router.ts';

type Event = APIGatewayProxyEventV2;
type Response = APIGatewayProxyStructuredResultV2;
export type HttpHandler = (event: Event, context: Context) => Promise<Response>;

/** What the steps of one request pass to each other. */
type Exchange = {
  startedAt: number;
  replyHeaders: Record<string, string>;
  /** The routes of this path, and the one of this method. */
  candidates: Match[];
  match?: Match;
  caller?: Caller;
};
type RouteContext = Context & { call: { route: Route; input: RouteRequest } };
type Request = middy.Request<Event, Response, Error, RouteContext, Exchange>;

function standardHeaders({ headers: { 'x-request-id': requestId = '' } }: Event): Record<string, string> {
  const headers: Record<string, string> = {
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  };
  if (/^[ -~]{1,255}$/.test(requestId)) headers['x-request-id'] = requestId;
  return headers;
}

function requireMatch({ match, candidates, replyHeaders }: Exchange): Match {
  if (match) return match;
  if (candidates.length === 0) throw new Fault('notFound', 'no_such_route', 'There is no such route.');
  replyHeaders.allow = candidates.map(({ route }) => route.method).join(', ');
  throw new Fault('methodNotAllowed', 'method_not_allowed', `This path takes ${replyHeaders.allow}.`);
}

function successResponse(route: Route, result: unknown, headers: Record<string, string>): Response {
  const statusCode = successStatus(route);
  // Left without a type, an empty reply would be labelled JSON on its way out.
  if (!route.reply) return { statusCode, headers: { ...headers, 'content-type': 'text/plain' } };
  headers['content-type'] = route.produces ? `${route.produces}; charset=utf-8` : 'application/json';
  return { statusCode, headers, body: route.produces ? String(result) : JSON.stringify(result) };
}

function renderProblem(request: Request): void {
  const { replyHeaders, match } = request.internal;
  if (request.error instanceof Fault && request.error.kind === 'unauthenticated') {
    replyHeaders['www-authenticate'] = isPage(match?.route) ? 'Basic realm="Tallyset"' : 'Bearer';
  }
  request.response = problemResponse(request.error, replyHeaders);
}

function logRequest({ internal: { startedAt, match, caller }, response, error, context }: Request): void {
  const status = response?.statusCode ?? 500;
  record('request', performance.now() - startedAt, status >= 500, {
    requestId: context.awsRequestId,
    route: match?.route.name,
    status,
    apiKey: match?.route.scope === 'jwt' ? undefined : caller?.name,
    ...(error && describeError(error)),
  });
}

/** The API Gateway entry for a route table. */
export function httpHandler<S extends Services>(
  routes: readonly Route<S>[],
  services: S,
  apiKeys: readonly ApiKey[] = parseApiKeys(process.env.API_KEYS),
): HttpHandler {
  const routesOf = router(routes);

  function findRoute({ event, internal }: Request): void {
    internal.startedAt = performance.now();
    internal.replyHeaders = standardHeaders(event);
    internal.candidates = routesOf(pathOf(event));
    internal.match = internal.candidates.find(
      ({ route }) => route.method === event.requestContext.http.method,
    );
  }

  function identifyCaller({ event, internal }: Request): void {
    internal.caller = authenticate(event, internal.match?.route, apiKeys);
  }

  function parseInput({ event, internal, context }: Request): void {
    const match = requireMatch(internal);
    const { replyHeaders, caller } = internal;
    context.call = {
      route: match.route,
      input: { ...parseRequest(event, match), caller: caller!, event, replyHeaders },
    };
  }

  async function respond(_: Event, { call: { route, input } }: RouteContext): Promise<Response> {
    return successResponse(route, await route.handle(input, services), input.replyHeaders);
  }

  // `onError` steps run last to first. The early time-out would answer without stopping the work.
  const stack = middy<Event, Response, Error, RouteContext, Exchange>({ timeoutEarlyInMillis: 0 })
    .use({ before: findRoute, after: logRequest, onError: logRequest })
    .use({ before: identifyCaller })
    .use({ before: parseInput })
    .use({ onError: renderProblem })
    .handler(respond);
  return (event, context) => stack(event, context as RouteContext);
}
