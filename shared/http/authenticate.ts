import type { APIGatewayProxyEventV2, APIGatewayProxyEventV2WithJWTAuthorizer } from 'aws-lambda';
import { Fault } from '../fault.ts';
import { type ApiKey, findApiKey } from './api-keys.ts';
import type { Caller, Route } from './route.ts';

/** A browser cannot be told to send a bearer token for a page, so pages take the key as a Basic password. */
export const isPage = (route: Route | undefined): boolean =>
  route?.method === 'GET' && route.produces === 'text/html';

function presentedSecret(event: APIGatewayProxyEventV2, route: Route | undefined): string {
  const [, scheme = '', credentials = ''] = /^(\w+) +(\S+)$/.exec(event.headers.authorization ?? '') ?? [];
  if (scheme.toLowerCase() === 'bearer') return credentials;
  if (scheme.toLowerCase() !== 'basic' || !isPage(route)) return '';
  const userAndPassword = Buffer.from(credentials, 'base64').toString();
  return userAndPassword.slice(userAndPassword.indexOf(':') + 1);
}

function tokenSubject(event: APIGatewayProxyEventV2, { method, path }: Route): Caller {
  const subject = (event as APIGatewayProxyEventV2WithJWTAuthorizer).requestContext.authorizer?.jwt?.claims
    ?.sub;
  // Only the route that serverless.yml declares by its full name has the authorizer in front of it.
  if (event.routeKey === `${method} ${path}` && typeof subject === 'string')
    return { name: subject, scopes: [] };
  throw new Fault('unauthenticated', 'invalid_token', 'Send a token from the configured JWT issuer.');
}

export function requireScope({ scopes }: Caller, scope: string): void {
  const grants = (held: string): boolean =>
    held.endsWith('*') ? scope.startsWith(held.slice(0, -1)) : held === scope;
  if (!scopes.some(grants))
    throw new Fault('forbidden', 'missing_scope', `This key lacks the scope ${scope}.`);
}

/** An unknown route needs a key too, so that strangers learn nothing. */
export function authenticate(
  event: APIGatewayProxyEventV2,
  route: Route | undefined,
  keys: readonly ApiKey[],
): Caller {
  if (route?.scope === 'public') return { name: '', scopes: [] };
  if (route?.scope === 'jwt') return tokenSubject(event, route);

  const secret = presentedSecret(event, route);
  const key = secret ? findApiKey(keys, secret) : undefined;
  if (!key)
    throw new Fault('unauthenticated', 'invalid_api_key', 'Send a valid key as "Authorization: Bearer KEY".');
  const caller = { name: key.name, scopes: key.scopes, tenant: key.tenant };
  if (route) requireScope(caller, route.scope);
  return caller;
}
