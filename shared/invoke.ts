import { optionalEnv, requiredEnv } from './environment.ts';
import { Fault } from './fault.ts';

const TIMEOUT_MS = 4000;

/** Hands an event to another Lambda function, and does not wait for its work. The event may arrive twice. */
export async function startJob(functionName: string, event: unknown): Promise<void> {
  // Loaded on first use, so that a cold start does not pay for it.
  const { AwsClient } = await import('aws4fetch');
  const region = requiredEnv('AWS_REGION');
  const lambda = new AwsClient({
    service: 'lambda',
    region,
    accessKeyId: requiredEnv('AWS_ACCESS_KEY_ID'),
    secretAccessKey: requiredEnv('AWS_SECRET_ACCESS_KEY'),
    sessionToken: optionalEnv('AWS_SESSION_TOKEN'),
    retries: 2,
  });
  const domain = region.startsWith('cn-') ? 'amazonaws.com.cn' : 'amazonaws.com';
  const endpoint = optionalEnv('AWS_ENDPOINT_URL_LAMBDA') ?? `https://lambda.${region}.${domain}`;
  const response = await lambda
    .fetch(new URL(`/2015-03-31/functions/${functionName}/invocations`, endpoint), {
      method: 'POST',
      headers: { 'x-amz-invocation-type': 'Event' },
      body: JSON.stringify(event),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
    .catch(() => undefined);
  await response?.body?.cancel();
  if (response?.ok) return;
  const cause = response ? `Lambda answered ${response.status}` : 'Lambda did not answer';
  throw new Fault('unavailable', 'job_not_started', `The job could not be started: ${cause}.`, {
    retryAfterSeconds: 1,
  });
}
