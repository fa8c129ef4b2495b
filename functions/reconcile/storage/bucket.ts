import { Readable } from 'node:stream';
import { GetObjectCommand, ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { Fault } from '../../../shared/fault.ts';
import { inputChanged, s3Unavailable } from './faults.ts';

export type StoredObject = { path: string; size: number; etag: string };

/** S3 as the job uses it. */
export interface Bucket {
  /** At most `limit` objects. */
  list(folder: string, limit: number): Promise<{ objects: StoredObject[]; truncated: boolean }>;
  /** The bytes of the object as it was listed. Fails if it has been replaced since. */
  read(object: StoredObject): AsyncIterable<Uint8Array>;
  /** The object appears whole or not at all. */
  write(path: string, contentType: string, body: Iterable<string | Uint8Array>): Promise<void>;
}

/** Small, since a reader that wants only the header leaves after it. */
const FIRST_RANGE_BYTES = 2 ** 20;
const RANGE_BYTES = 8 * 2 ** 20;
const RANGES_AHEAD = 4;

/** Keeps only the kind of failure: the message may hold a key. */
function unavailable(error: NodeJS.ErrnoException): never {
  throw error instanceof Fault ? error : s3Unavailable(error.code ?? error.name);
}

export function openBucket(Bucket: string): Bucket {
  const client = new S3Client({
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: 30_000, socketTimeout: 120_000 },
  });

  async function readRange(
    { path, etag, size }: StoredObject,
    from: number,
    length: number,
    abortSignal: AbortSignal,
  ): Promise<Uint8Array[]> {
    const Range = `bytes=${from}-${Math.min(from + length, size) - 1}`;
    try {
      const { Body } = await client.send(new GetObjectCommand({ Bucket, Key: path, Range, IfMatch: etag }), {
        abortSignal,
      });
      return await (Body as Readable).toArray();
    } catch (error) {
      const replaced = ['PreconditionFailed', 'NoSuchKey'].includes((error as Error).name);
      return unavailable(replaced ? inputChanged('A file') : (error as Error));
    }
  }

  return {
    async list(Prefix, MaxKeys) {
      const page = await client
        .send(new ListObjectsV2Command({ Bucket, Prefix, MaxKeys }))
        .catch(unavailable);
      const objects = (page.Contents ?? []).map(({ Key, Size, ETag }) => ({
        path: Key!,
        size: Size!,
        etag: ETag!,
      }));
      return { objects, truncated: page.IsTruncated === true };
    },

    async *read(object) {
      if (object.size === 0) return;
      const leaving = new AbortController();
      const ahead: Promise<Uint8Array[]>[] = [];
      try {
        yield* await readRange(object, 0, FIRST_RANGE_BYTES, leaving.signal);
        for (let from = FIRST_RANGE_BYTES; from < object.size || ahead.length > 0; ) {
          for (; from < object.size && ahead.length < RANGES_AHEAD; from += RANGE_BYTES) {
            ahead.push(readRange(object, from, RANGE_BYTES, leaving.signal));
            // Its failure is raised when its turn comes, if it does.
            ahead.at(-1)!.catch(() => {});
          }
          yield* await ahead.shift()!;
        }
      } finally {
        if (ahead.length > 0) leaving.abort();
      }
    },

    async write(Key, ContentType, body) {
      const params = { Bucket, Key, ContentType, Body: Readable.from(body) };
      await new Upload({ client, params }).done().catch(unavailable);
    },
  };
}
