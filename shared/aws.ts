import type { AwsClient } from 'aws4fetch';
import { optionalEnv, requiredEnv } from './environment.ts';

/** Signs requests as the function's role, without the AWS SDK. Loaded on first use, to spare a cold start. */
export async function awsClient(service: string): Promise<AwsClient> {
  const { AwsClient } = await import('aws4fetch');
  return new AwsClient({
    service,
    region: requiredEnv('AWS_REGION'),
    accessKeyId: requiredEnv('AWS_ACCESS_KEY_ID'),
    secretAccessKey: requiredEnv('AWS_SECRET_ACCESS_KEY'),
    sessionToken: optionalEnv('AWS_SESSION_TOKEN'),
    retries: 2,
  });
}

export function awsHost(service: string): string {
  const region = requiredEnv('AWS_REGION');
  return `${service}.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
}
