import type { counter } from '../../functions/counter/definition.ts';
import type { feed } from '../../functions/feed/definition.ts';
import type { follow } from '../../functions/follow/definition.ts';
import type { permission } from '../../functions/permission/definition.ts';
import type { sets } from '../../functions/sets/definition.ts';
import type { signIn } from '../../functions/sign-in/definition.ts';
import type { Client } from '../../library/client.ts';

export type ErasingClient = Client<typeof permission> &
  Client<typeof counter> &
  Client<typeof signIn> &
  Client<typeof sets> &
  Client<typeof follow> &
  Client<typeof feed>;

/** `kept` has a sentence for each thing that stays, with its lifetime. */
type Erasure = { removed?: number; kept: string[] };
type Eraser = (client: ErasingClient, user: string) => Promise<Erasure>;
type ErasePage = (query: {
  cursor?: string;
}) => Promise<{ removed: number; next: string | null; kept?: string[] }>;

async function eraseEveryPage(erasePage: ErasePage, kept: string[] = []): Promise<Erasure> {
  let page = await erasePage({});
  let { removed } = page;
  while (page.next !== null) {
    page = await erasePage({ cursor: page.next });
    removed += page.removed;
  }
  return { removed, kept: page.kept ?? kept };
}

const RECEIPTS =
  'Receipts for Idempotency-Keys hold earlier replies, which may name the user, for at most 24 hours.';

/** Permission is first, so that the user loses their access even if a later function fails. */
export const ERASERS: Record<string, Eraser> = {
  permission: (client, user) => eraseEveryPage((query) => client.erasePermissionUser({ user, ...query })),
  counter: (client, actor) => eraseEveryPage((query) => client.eraseActor({ actor, ...query })),
  'sign-in': (client, user) => eraseEveryPage((query) => client.eraseSignInUser({ user, ...query })),
  sets: (client, member) =>
    eraseEveryPage(
      (query) => client.eraseSetMember({ member, ...query }),
      [
        'The listed result of a combination stays for 10 minutes after its last read, and its working copies for a minute.',
        RECEIPTS,
      ],
    ),
  async follow(client, user) {
    await client.deleteFollows({ user });
    return {
      kept: [
        "If they had thousands of follows, other users' lists show them until the job has ended, in a minute or two.",
        'Keys that put late changes in order have the id in their names, and no list. They expire within 24 hours.',
        RECEIPTS,
      ],
    };
  },
  feed: (client, user) =>
    eraseEveryPage(
      (query) => client.eraseFeedUser({ user, ...query }),
      [
        "If the id was also an item, it stays in other users' histories until those expire, by default 30 days after their last page.",
        RECEIPTS,
      ],
    ),
};

/** The functions that have no users, and so are not called. */
export const NOT_ERASED: Record<string, string> = {
  traffic:
    "It stores no ids. Keyed hashes of visitors stay for a site's keepDays (35) plus a day, and up to 15 a day stay for good. If a page's path holds the id, delete that page.",
  watch:
    'It holds copies of your own keys. The snapshot stays until your key changes, and the log until retainBytes pushes it out or the watch is deleted.',
  reconcile:
    'Its inputs, reports, differences, bank transfers and decisions are financial records. They are kept, with whatever ids your files had. People who sign in to the console are removed there.',
};
