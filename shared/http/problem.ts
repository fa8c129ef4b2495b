import type { APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import { Fault, type FaultKind } from '../fault.ts';

const STATUSES: Record<FaultKind, [status: number, title: string]> = {
  invalid: [400, 'Bad Request'],
  unauthenticated: [401, 'Unauthorized'],
  forbidden: [403, 'Forbidden'],
  notFound: [404, 'Not Found'],
  methodNotAllowed: [405, 'Method Not Allowed'],
  conflict: [409, 'Conflict'],
  gone: [410, 'Gone'],
  tooLarge: [413, 'Content Too Large'],
  unprocessable: [422, 'Unprocessable Content'],
  tooMany: [429, 'Too Many Requests'],
  internal: [500, 'Internal Server Error'],
  unavailable: [503, 'Service Unavailable'],
};

const UNEXPECTED = new Fault(
  'internal',
  'internal_error',
  'The request failed. The function’s log has the cause.',
);

/** Renders any error as an RFC 9457 problem document. */
export function problemResponse(
  error: unknown,
  headers: Record<string, string>,
): APIGatewayProxyStructuredResultV2 {
  const { kind, code, message, details } =
    error instanceof Fault && error.kind !== 'internal' ? error : UNEXPECTED;
  const [status, title] = STATUSES[kind];
  return {
    statusCode: status,
    headers: {
      ...headers,
      'content-type': 'application/problem+json',
      ...(details.retryAfterSeconds !== undefined && { 'retry-after': String(details.retryAfterSeconds) }),
    },
    body: JSON.stringify({ ...details, title, status, code, detail: message }),
  };
}
