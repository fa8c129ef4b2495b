import { parseArgs } from 'node:util';
import { formatThousands } from '../../functions/reconcile/model/money.ts';
import { isProblem } from '../../library/error.ts';
import { listEnv, optionalEnv } from '../../shared/environment.ts';
import { nameVariable } from '../../shared/hosts.ts';
import type { Redis } from '../../shared/redis/redis.ts';
import { redisFromEnv } from '../../shared/services.ts';
import { chooseFunctions, describeFailure, FUNCTION_NAMES, findDatabases } from '../operations/databases.ts';
import { checkApiKeys, checkBucket, checkMemory, checkReachable } from '../operations/doctor/checks.ts';
import { EXERCISES } from '../operations/doctor/exercises/index.ts';
import { Meter } from '../operations/doctor/meter.ts';
import { Scratch } from '../operations/doctor/scratch.ts';
import { printLines } from '../print.ts';

export const usage: string = `Usage: tallyset doctor [FUNCTION...]

Checks the configuration in the environment, and exits 1 if something is wrong.

  REDIS_URL, and each *_REDIS_URL   It answers, has room, evicts nothing, and runs its functions' scripts correctly
  API_KEYS, if set                  Its entries can be read
  REPORT_BUCKET, if set             Your AWS credentials can write to it

The scripts run with their largest batches, in a scratch namespace that is removed afterwards. Your data is
not touched. The last line says how many commands that took. Name functions, or set FUNCTIONS, to run only theirs.

Examples:
  REDIS_URL=https://:TOKEN@example.upstash.io tallyset doctor
  REDIS_URL=rediss+cluster://redis.example.com REPORT_BUCKET=my-reports tallyset doctor reconcile`;

const DOLLARS_PER_COMMAND = 0.2 / 100_000;

class Doctor {
  readonly meter = new Meter();
  readonly #interrupted: AbortSignal;
  failures = 0;

  constructor(interrupted: AbortSignal) {
    this.#interrupted = interrupted;
  }

  /** A check that gives no text is printed only if it fails. */
  async report(subject: string, check: () => Promise<unknown>): Promise<boolean> {
    try {
      const finding = await check();
      if (finding) printLines(process.stdout, [`ok    ${subject}: ${finding}`]);
      return true;
    } catch (error) {
      const step = isProblem(error) ? `${error.operation}: ` : '';
      printLines(process.stdout, [`FAIL  ${subject}: ${step}${describeFailure(error)}`]);
      this.failures++;
      return false;
    }
  }

  async checkRedis(variable: string, functions: string[]): Promise<void> {
    const runCheck = (check: (redis: Redis) => Promise<string>): Promise<boolean> =>
      this.report(variable, async () => {
        const redis = redisFromEnv(variable, process.env);
        return check(this.meter.wrap(redis)).finally(() => redis.close());
      });
    // The watcher only reads its Redis, whose settings are another program's.
    if (!(await runCheck(checkReachable)) || variable === 'WATCHED_REDIS_URL') return;
    // Scratch data could fill the user's Redis, or push their own keys out of it.
    if ((await runCheck(checkMemory)) && functions.length > 0) await this.#runScripts(variable, functions);
  }

  async #runScripts(variable: string, functions: string[]): Promise<void> {
    const scratch = new Scratch(variable, process.env, this.meter, this.#interrupted);
    const opened = await this.report(variable, () => scratch.open());
    for (const name of opened ? functions : []) {
      await this.report(`${variable}, ${name}`, async () => {
        const before = this.meter.commands;
        await scratch.exercise(name).catch((error) => {
          throw this.#interrupted.aborted ? new Error('interrupted') : error;
        });
        return `its scripts give the right answers (${formatThousands(this.meter.commands - before)} commands)`;
      });
      if (this.#interrupted.aborted) break;
    }
    await this.report(`${variable}, removing the scratch keys (the next run tries again)`, () =>
      scratch.close(),
    );
  }
}

export async function run(args: string[]): Promise<number> {
  const { positionals } = parseArgs({ args, allowPositionals: true });
  const functions = chooseFunctions(positionals.length > 0 ? positionals : listEnv('FUNCTIONS'));
  const databases = findDatabases(
    functions.filter((name) => name in EXERCISES),
    process.env,
  );
  // The jobs would log as they do in Lambda, between the findings.
  process.env.POWERTOOLS_LOG_LEVEL = 'SILENT';
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interruption.abort());
  // The cleaning must go on when the terminal has closed.
  process.stdout.on('error', () => {});
  const doctor = new Doctor(interruption.signal);

  const known = ['WATCHED_REDIS_URL', ...FUNCTION_NAMES.map((name) => nameVariable(name, 'REDIS_URL'))];
  const others = Object.keys(process.env).filter((name) => name.endsWith('_REDIS_URL') && optionalEnv(name));
  for (const variable of ['REDIS_URL', ...others.sort()]) {
    if (interruption.signal.aborted) break;
    if (variable === 'REDIS_URL' || known.includes(variable))
      await doctor.checkRedis(
        variable,
        databases.find((each) => each.variable === variable)?.functions ?? [],
      );
    else printLines(process.stdout, [`skip  ${variable}: no function reads this variable; is it mistyped?`]);
  }
  for (const [variable, check] of Object.entries({ API_KEYS: checkApiKeys, REPORT_BUCKET: checkBucket })) {
    if (interruption.signal.aborted) break;
    if (optionalEnv(variable)) await doctor.report(variable, check);
    else printLines(process.stdout, [`skip  ${variable}: is not set`]);
  }

  const { commands } = doctor.meter;
  const dollars = (commands * DOLLARS_PER_COMMAND).toFixed(2);
  printLines(process.stdout, [
    `Used ${formatThousands(commands)} billed commands: $${dollars} at Upstash's $0.20 for 100,000.`,
  ]);
  if (interruption.signal.aborted) return 2;
  return doctor.failures > 0 ? 1 : 0;
}
