import type { AwsClient } from 'aws4fetch';
import { awsClient, awsHost } from '../../../shared/aws.ts';
import { optionalEnv } from '../../../shared/environment.ts';
import type { Bucket } from './bucket.ts';
import { s3Unavailable } from './faults.ts';

/** S3 as the API uses it, without the AWS SDK. */
export interface SignedBucket extends Pick<Bucket, 'write'> {
  /** A link that allows this one request for `LINK_SECONDS`. */
  link(method: 'GET' | 'PUT', path: string): Promise<string>;
  remove(path: string): Promise<void>;
}

export const LINK_SECONDS = 3600;
const TIMEOUT_MS = 4000;

export function openSignedBucket(name: string): SignedBucket {
  const endpoint = optionalEnv('AWS_ENDPOINT_URL_S3');
  const root = endpoint ? new URL(name, endpoint).href : `https://${name}.${awsHost('s3')}`;
  const urlOf = (path: string): string => `${root}/${path.split('/').map(encodeURIComponent).join('/')}`;

  // Kept, with the signing key that it derives.
  let loaded: Promise<AwsClient> | undefined;
  function client(): Promise<AwsClient> {
    loaded ??= awsClient('s3');
    return loaded;
  }

  async function send(path: string, request: RequestInit): Promise<void> {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await (await client()).fetch(urlOf(path), { ...request, signal }).catch(() => undefined);
    await response?.body?.cancel();
    if (!response?.ok) throw s3Unavailable(response ? `it answered ${response.status}` : 'no answer');
  }

  return {
    async link(method, path) {
      const url = `${urlOf(path)}?X-Amz-Expires=${LINK_SECONDS}`;
      return (await (await client()).sign(url, { method, aws: { signQuery: true } })).url;
    },
    write: (path, contentType, body) =>
      send(path, {
        method: 'PUT',
        headers: { 'content-type': contentType },
        body: Buffer.concat([...body].map((piece) => Buffer.from(piece))),
      }),
    remove: (path) => send(path, { method: 'DELETE' }),
  };
}
