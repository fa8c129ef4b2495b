import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { definitions } from '../../../functions/index.ts';
import { createClient } from '../../../library/client.ts';
import { createSender } from '../../../library/in-process.ts';
import { createServicesFor, type Host, type Job, type JobDefinition } from '../../../shared/definition.ts';
import type { Environment } from '../../../shared/environment.ts';
import { key, prefixPattern } from '../../../shared/redis/key.ts';
import { KEY_SCAN_START, type KeyScanPosition, Keyspace } from '../../../shared/redis/keyspace.ts';
import { type Lease, releaseLease, takeLease } from '../../../shared/redis/lease.ts';
import { Redis } from '../../../shared/redis/redis.ts';
import type { Services } from '../../../shared/services.ts';
import { createRealServices } from '../../../shared/services.ts';
import { openDatabase } from '../databases.ts';
import { EXERCISES } from './exercises/index.ts';
import type { Meter } from './meter.ts';

/** A doctor that was killed holds up the next one for at most this long. */
const LEASE_MS = 8000;
const RENEW_MS = 2000;

/** A namespace of the user's database in which the functions can be run. One doctor uses it at a time. */
export class Scratch {
  /** The start of every key that the exercises write. */
  readonly #prefix: string;
  readonly #text: Redis;
  readonly #base64: Redis;
  readonly #meter: Meter;
  readonly #signal: AbortSignal;
  /** For the lease and the cleaning, which must go on after an interruption. */
  readonly #upkeep: Services;
  #lease?: Lease;
  #renewal?: NodeJS.Timeout;

  constructor(variable: string, env: Environment, meter: Meter, signal: AbortSignal) {
    this.#text = openDatabase(variable, env);
    this.#base64 = openDatabase(variable, env, { encoding: 'base64' });
    const namespace = `${this.#text.namespace}.doctor-scratch`;
    this.#prefix = `${namespace}.`;
    this.#meter = meter;
    this.#signal = signal;
    this.#upkeep = createRealServices(meter.wrap(new Redis(this.#text.transport, namespace)));
  }

  /** Waits for its turn, and removes what a doctor that was killed has left. */
  async open(): Promise<void> {
    const leaseKey = key(this.#upkeep.redis, ['meta'], 'lease');
    const deadline = Date.now() + LEASE_MS + RENEW_MS;
    this.#lease = await takeLease(this.#upkeep, leaseKey, LEASE_MS);
    while (!this.#lease) {
      if (Date.now() > deadline)
        throw new Error('another doctor is at work here; try again when it has ended');
      await sleep(500, undefined, { signal: this.#signal });
      this.#lease = await takeLease(this.#upkeep, leaseKey, LEASE_MS);
    }
    const { token } = this.#lease;
    // If Redis fails here, an exercise will say so.
    this.#renewal = setInterval(
      () => takeLease(this.#upkeep, leaseKey, LEASE_MS, token).catch(() => {}),
      RENEW_MS,
    );
    await this.#clean();
  }

  async close(): Promise<void> {
    try {
      if (!this.#lease) return;
      await this.#meter.idle();
      await this.#clean();
      // A renewal that is still on its way would take the lease again.
      clearInterval(this.#renewal);
      await this.#meter.idle();
      await releaseLease(this.#upkeep, this.#lease);
    } finally {
      clearInterval(this.#renewal);
      await Promise.all([this.#text.close(), this.#base64.close()]);
    }
  }

  /** Throws if the function fails, or gives a wrong answer. */
  async exercise(name: string): Promise<void> {
    const definition = definitions.find((each) => each.name === name)!;
    const folder = await mkdtemp(join(tmpdir(), 'tallyset-doctor-'));
    const ended = new AbortController();
    const signal = AbortSignal.any([this.#signal, ended.signal]);
    const connect = ({ transport }: Redis): Redis =>
      this.#meter.wrap(new Redis(transport, `${this.#prefix}suite`), signal);
    const watchedPrefix = `${this.#prefix}watched:`;
    const host: Host = {
      // None of the user's settings are passed on, so no webhook, bucket or provider can be reached.
      env: { DATA_DIR: folder, WATCH_PREFIXES: watchedPrefix },
      services: createRealServices(connect(this.#text)),
      openRedis: () => connect(this.#base64),
      // A light job only repeats what requests do, and watch's would go on polling.
      startJob: definition.job?.heavy ? createJobRunner(definition.job, () => host) : async () => {},
      stopping: signal,
    };
    const send = createSender(() => createServicesFor(definition, host), { name: 'doctor' });
    try {
      await EXERCISES[name]!({
        client: createClient([definition], { send, close: async () => {} }) as never,
        services: host.services,
        watchedPrefix,
      });
    } finally {
      // Stops whatever a failed exercise has left running.
      ended.abort();
      await rm(folder, { recursive: true, force: true });
    }
  }

  async #clean(): Promise<void> {
    const keyspace = new Keyspace(this.#upkeep.redis, prefixPattern(this.#prefix));
    for (let position: KeyScanPosition | null = KEY_SCAN_START; position; )
      position = await keyspace.removeSome(position);
  }
}

/** Runs a job to its end within the request that starts it, and then the jobs that it has started itself. */
function createJobRunner({ load }: JobDefinition, getHost: () => Host): Host['startJob'] {
  const events: object[] = [];
  return async (event) => {
    const isRunning = events.length > 0;
    events.push(event);
    if (isRunning) return;
    const job = (await load()).createJob(getHost()) as Job<object>;
    for (; events.length > 0; events.shift()) await job(events[0]!, () => Number.POSITIVE_INFINITY);
  };
}
