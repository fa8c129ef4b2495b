import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { range } from '../../../shared/lists.ts';
import { LocalReader, type Reader } from '../prefilter/reader.ts';
import { MIB } from '../sources/limits.ts';
import { type Work, WorkerThread } from './worker-thread.ts';

/** Below this many bytes of input, a second thread takes longer to start than it saves. */
export const LARGE_INPUT_BYTES = 4 * MIB;
const INPUT_BYTES_PER_WORKER = 16 * MIB;
const MEMORY_BYTES_PER_WORKER = 1024 * MIB;
const MAX_THREADS = 16;

/** Gives a thread to each core, as far as there is input to keep it busy and memory to hold it. */
export function chooseThreadCount(inputBytes: number, memoryBytes = Number.POSITIVE_INFINITY): number {
  if (inputBytes < LARGE_INPUT_BYTES) return 1;
  const workers = Math.ceil(
    Math.min(inputBytes / INPUT_BYTES_PER_WORKER, memoryBytes / MEMORY_BYTES_PER_WORKER),
  );
  return Math.min(1 + workers, availableParallelism(), MAX_THREADS);
}

export type TaskOptions = {
  /** The task needs something that only the main thread has. */
  isLocal?: boolean;
  /** The task goes before those that are not. A long one should, or it would end long after the others. */
  isUrgent?: boolean;
};

/** The main thread cannot hand out a part while it works on one, so each worker is given several at a time. */
const PARTS_PER_WORKER = 3;

type Task = TaskOptions & { start(reader: Reader): Promise<void> };

function startWorkers(count: number): WorkerThread[] {
  const workers = [];
  try {
    while (workers.length < count) workers.push(new WorkerThread());
  } catch {
    // Node may forbid threads, and a user's CommonJS bundle has no URL for the worker's file. The main thread can do it all.
  }
  return workers;
}

/** Gives each task to the next thread that is free. The main thread works too, and need not wait for the others to start. */
export class Threads {
  isClosed = false;
  /** How many threads have started, with the main one. */
  count = 1;
  /** Resolves once every worker has started. */
  readonly started: Promise<unknown>;
  private readonly local = new LocalReader();
  private readonly workers: WorkerThread[];
  private readonly idle = new Set<Reader>([this.local]);
  private readonly urgent: Task[] = [];
  private readonly others: Task[] = [];

  constructor(count: number) {
    this.workers = startWorkers(count - 1);
    this.started = Promise.all(
      this.workers.map(async (worker) => {
        await worker.started;
        this.count++;
        this.release(worker);
      }),
    );
    // A run may end before its workers start, so it must not depend on whether they can.
    this.started.catch(() => {});
  }

  run<Result>(work: (reader: Reader) => Promise<Result>, options: TaskOptions = {}): Promise<Result> {
    return new Promise((resolve, reject) => {
      const start = (reader: Reader): Promise<void> => work(reader).then(resolve, reject);
      (options.isUrgent ? this.urgent : this.others).push({ ...options, start });
      // Tasks come several at a time, and none starts until they are all there.
      queueMicrotask(() => this.dispatch());
    });
  }

  /** Does each part of some work on whichever thread is free. Each thread gets its parts in order. No task may be running. */
  async map<Input, Part, Result>(
    work: Work<Input, Part, Result>,
    input: Input,
    parts: Part[],
  ): Promise<Result[]> {
    const results: Result[] = [];
    let next = 0;
    async function takeParts(doPart: (part: Part) => Promise<Result>): Promise<void> {
      for (let at = next++; at < parts.length; at = next++) results[at] = await doPart(parts[at]!);
    }
    const doHere = work.start(input);
    const workers = this.workers.filter((worker) => this.idle.has(worker));
    await Promise.all([
      ...workers.flatMap((worker) =>
        range(PARTS_PER_WORKER).map(() => takeParts((part) => worker.doPart(work, input, part))),
      ),
      // The pause lets through the workers' messages.
      takeParts((part) => setImmediate(doHere(part))),
    ]).finally(() => {
      // After a failure, no thread starts another part.
      next = parts.length;
    });
    return results;
  }

  /** Puts the workers first in a list of readers. They must be given their work before the main thread is busy with its own. */
  workersFirst(readers: Iterable<Reader>): Reader[] {
    return [...readers].sort((a, b) => Number(a === this.local) - Number(b === this.local));
  }

  /** Stops the workers. Tasks that have not started never will. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.workers.map((worker) => worker.close()));
  }

  private release(reader: Reader): void {
    if (reader instanceof WorkerThread && reader.isAbandoned) return;
    this.idle.add(reader);
    this.dispatch();
  }

  private dispatch(): void {
    for (const reader of this.workersFirst(this.idle)) {
      const task =
        !this.isClosed && (this.takeTask(this.urgent, reader) ?? this.takeTask(this.others, reader));
      if (!task || !this.idle.delete(reader)) continue;
      void task.start(reader).then(() => this.release(reader));
    }
  }

  private takeTask(tasks: Task[], reader: Reader): Task | undefined {
    const at = tasks.findIndex(({ isLocal }) => !isLocal || reader === this.local);
    return at < 0 ? undefined : tasks.splice(at, 1)[0];
  }
}
