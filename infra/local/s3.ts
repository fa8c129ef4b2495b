import { buildApp } from 'fauxqs';
import { LOOPBACK, type Running } from './loopback.ts';

export const BUCKET = 'tallyset-local';

/** Keeps any AWS SDK from looking for real credentials or endpoints. */
export const localAwsEnv = (s3Url: string): Record<string, string> => ({
  AWS_ACCESS_KEY_ID: 'local',
  AWS_SECRET_ACCESS_KEY: 'local',
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ENDPOINT_URL: s3Url,
  AWS_ENDPOINT_URL_S3: s3Url,
});

/** S3 in memory, with one bucket. */
export async function startS3(): Promise<Running> {
  const app = buildApp({ logger: false });
  const url = await app.listen({ host: LOOPBACK, port: 0 });
  await fetch(`${url}/${BUCKET}`, { method: 'PUT' });
  return {
    url,
    async stop() {
      app.server.closeAllConnections();
      await app.close();
    },
  };
}
