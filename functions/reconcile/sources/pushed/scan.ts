import { BYTES_PER_CHARACTER, MAX_BATCH_BYTES, sendInBatches } from '../../../../shared/redis/batch.ts';
import type { Redis } from '../../../../shared/redis/redis.ts';
import type { Command } from '../../../../shared/redis/transport.ts';

export type Collection = { command: 'SSCAN' | 'HSCAN'; key: string; size: number };

const PAGE_SIZE = 1000;

/** Scans several sets or hashes at once, and hands over each page. A member may come twice. */
export async function scanAll(
  redis: Redis,
  collections: Collection[],
  longestMember: number,
  onPage: (page: string[]) => void,
): Promise<void> {
  let scans = collections
    .filter(({ size }) => size > 0)
    .map((collection) => ({ ...collection, cursor: '0' }));
  while (scans.length > 0) {
    const cursors = await sendInBatches(
      scans,
      {
        limit: MAX_BATCH_BYTES,
        weigh: ({ size }) => Math.min(size, PAGE_SIZE) * (longestMember + 2) * BYTES_PER_CHARACTER,
      },
      async (batch) => {
        const commands = batch.map(
          ({ command, key, cursor }): Command => [command, key, cursor, 'COUNT', PAGE_SIZE],
        );
        const replies = await redis.pipeline<[cursor: string, page: string[]][]>(commands);
        for (const [, page] of replies) onPage(page);
        return replies.map(([cursor]) => cursor);
      },
    );
    scans = scans
      .map((scan, at) => ({ ...scan, cursor: cursors[at]! }))
      .filter(({ cursor }) => cursor !== '0');
  }
}
