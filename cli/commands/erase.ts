import { parseArgs } from 'node:util';
import { follow } from '../../functions/follow/definition.ts';
import { definitions } from '../../functions/index.ts';
import { formatThousands } from '../../functions/reconcile/model/money.ts';
import { connectTo } from '../../library/connect.ts';
import { isProblem } from '../../library/error.ts';
import { requiredEnv } from '../../shared/environment.ts';
import { Hosts } from '../../shared/hosts.ts';
import { ERASERS, type ErasingClient, NOT_ERASED } from '../operations/erase.ts';
import { printLines } from '../print.ts';
import { FLAG, usageFault } from '../usage.ts';

export const usage: string = `Usage: tallyset erase USER [--direct] [--json]

Erases one user from every function of the suite at TALLYSET_URL, and says what is kept and for how long.
TALLYSET_KEY needs the write scope of ${Object.keys(ERASERS).join(', ')}, and no tenant.
It cannot be undone. If a function fails, the command exits 2, and it is safe to run again.

  --direct   Work on REDIS_URL and NAMESPACE in this process, as the library does, with no deployment
  --json     Print the report as JSON

Examples:
  tallyset erase user-1042
  REDIS_URL=redis://127.0.0.1:6379 tallyset erase user-1042 --direct`;

const OPTIONS = { direct: FLAG, json: FLAG } as const;

interface Outcome {
  function: string;
  status: 'erased' | 'failed' | 'not deployed' | 'has no users';
  removed?: number;
  error?: string;
  kept: string[];
}

const KEPT_ELSEWHERE =
  'Backups keep the id, and so does a name that you made from it, such as that of a counter or a set.';

function connect(direct: boolean | undefined): ErasingClient {
  const options = direct
    ? { redisUrl: requiredEnv('REDIS_URL'), env: process.env, name: 'tallyset-erase' }
    : { url: requiredEnv('TALLYSET_URL'), key: requiredEnv('TALLYSET_KEY') };
  // The client's own cleanup only logs a failure, and this command must report one. So it runs follow's cleanup itself.
  const withoutCleanup = definitions.map((definition) => ({ ...definition, cleanUp: undefined }));
  return connectTo(withoutCleanup, options) as ErasingClient;
}

/** With no deployment there is no schedule, so the command does what is left of a large deletion itself. */
async function finishFollowDeletions(): Promise<void> {
  const hosts = new Hosts(process.env);
  const { services } = hosts.create('follow', async () => {});
  await follow.cleanUp!(services, () => Number.POSITIVE_INFINITY).finally(() => hosts.close());
}

async function eraseFrom(name: string, client: ErasingClient, user: string): Promise<Outcome> {
  try {
    return { function: name, status: 'erased', ...(await ERASERS[name]!(client, user)) };
  } catch (error) {
    // These errors would be the same for every function, so the command stops at the first.
    if (!isProblem(error) || error.status === 401 || error.code === 'suite_unreachable') throw error;
    if (error.code !== 'no_such_route')
      return { function: name, status: 'failed', error: error.detail, kept: [] };
    const kept = [
      'If it was deployed before, its data is still in Redis. Erase the user there with --direct.',
    ];
    return { function: name, status: 'not deployed', kept };
  }
}

function describeOutcome({ function: name, status, removed, error, kept }: Outcome): string[] {
  const count = removed === undefined ? '' : `, ${formatThousands(removed)} removed`;
  return [
    `${name.padEnd(12)}${error ? `FAILED: ${error}` : status + count}`,
    ...kept.map((line) => `  - ${line}`),
  ];
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [user] = positionals;
  if (!user || positionals.length > 1) throw usageFault(`Name one user.\n\n${usage}`);
  const client = connect(values.direct);
  const outcomes: Outcome[] = [];
  try {
    for (const name of Object.keys(ERASERS)) outcomes.push(await eraseFrom(name, client, user));
  } finally {
    await client.close();
  }
  if (outcomes.every(({ status }) => status === 'not deployed'))
    throw usageFault(
      'TALLYSET_URL serves no function that has users, so nothing was erased. Check the address.',
    );
  const complete = outcomes.every(({ status }) => status !== 'failed');
  if (values.direct && complete) await finishFollowDeletions();
  for (const [name, reason] of Object.entries(NOT_ERASED))
    outcomes.push({ function: name, status: 'has no users', kept: [reason] });

  const verdict = complete
    ? `Erased ${user}. The lines under each function say what is kept.`
    : `${user} is not fully erased. Run the command again.`;
  const report = { user, complete, functions: outcomes, kept: [KEPT_ELSEWHERE] };
  printLines(
    process.stdout,
    values.json
      ? [JSON.stringify(report)]
      : [...outcomes.flatMap(describeOutcome), '', verdict, KEPT_ELSEWHERE],
  );
  return complete ? 0 : 2;
}
