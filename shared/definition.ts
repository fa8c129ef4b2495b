import type { Environment } from './environment.ts';
import type { Route } from './http/route.ts';
import type { ConnectOptions } from './redis/connect.ts';
import type { Redis } from './redis/redis.ts';
import type { Services } from './services.ts';

/** What Lambda, the server or the library gives to a function that it runs. */
export interface Host {
  /** A function reads its settings here, and never from `process.env`. */
  env: Environment;
  services: Services;
  /** A further connection, to the URL in a variable. The host closes it. */
  openRedis: (variable: string, options?: ConnectOptions) => Redis;
  /** Aborted when the process wants to end. A job that only waits should then give up. */
  stopping: AbortSignal;
  /** Starts this function's job with an event, and does not wait for its work. */
  startJob: (event: object) => Promise<void>;
}

/** The event of a scheduled run. `time` is when it was due, in RFC 3339. */
export type ScheduledEvent = { time: string };

/** Takes a `ScheduledEvent`, or an event that was given to `startJob`. Any event may come twice. */
export type Job<Event = never> = (event: Event, remainingMs: () => number) => Promise<unknown>;

export interface JobDefinition {
  /** The job is due in each minute, counted from 1970, that leaves `offsetMinutes` when divided by `everyMinutes`. */
  schedule: { everyMinutes: number; offsetMinutes: number };
  timeoutSeconds: number;
  /** Set it for a job that needs much CPU or memory. The server then runs it in a process of its own, and retries it. */
  heavy?: boolean;
  /** A job with code of its own imports `./create-job.ts` here. The build leaves that file out of the API's Lambda bundle. */
  load(): Promise<{ createJob(host: Host): Job }>;
}

/** A function's whole interface. Its Lambda handler, the server, the library and OpenAPI are derived from it. */
export interface FunctionDefinition<
  S extends Services = Services,
  Routes extends readonly Route<S>[] = readonly Route<S>[],
> {
  name: string;
  routes: Routes;
  /** What the routes are given. A function that needs only the host's services leaves this out. */
  createServices?(host: Host): S;
  job?: JobDefinition;
  /** The part of the job that finishes or removes what requests have left. The library has no schedule, and calls this. */
  cleanUp?(services: S, remainingMs: () => number): Promise<unknown>;
}

/** Checks that the routes get the services that they need, and keeps their types for the library. */
export const defineFunction = <Routes extends readonly Route<S>[], S extends Services = Services>(
  definition: FunctionDefinition<S, Routes>,
): FunctionDefinition<S, Routes> => definition;

type CleanUp = (services: Services, remainingMs: () => number) => Promise<unknown>;

/** Gives the `createJob` of a function whose job does nothing but its cleanup. */
export const toCleanupJob =
  (cleanUp: CleanUp) =>
  ({ services }: Host): Job =>
  (_, remainingMs) =>
    cleanUp(services, remainingMs);

/** Gives the `job` and the `cleanUp` of such a function's definition. */
export const cleanUpEveryMinute = (cleanUp: CleanUp): { job: JobDefinition; cleanUp: CleanUp } => ({
  job: {
    schedule: { everyMinutes: 1, offsetMinutes: 0 },
    timeoutSeconds: 60,
    load: async () => ({ createJob: toCleanupJob(cleanUp) }),
  },
  cleanUp,
});

export const createServicesFor = (definition: FunctionDefinition, host: Host): Services =>
  definition.createServices?.(host) ?? host.services;
