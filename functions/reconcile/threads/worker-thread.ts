import { Worker } from 'node:worker_threads';
import { Fault, type FaultKind } from '../../../shared/fault.ts';
import type { Join, Joined } from '../prefilter/partitions.ts';
import type { FoundRecords, OnRecords, ReadAgainTask, Reader, Scan, ScanTask } from '../prefilter/reader.ts';
import type { ByteInput, StreamInput } from '../sources/input.ts';
import type { TableFile } from '../sources/table/table-file.ts';

/**
 * Work in many parts, each of which any thread can do. `start` is called once on each thread, and gives the function
 * that does one part. The input, the parts and the results must be plain data, and worker.ts must list the work.
 */
export type Work<Input, Part, Result> = { name: string; start(input: Input): (part: Part) => Result };

export type ToWorker =
  | { type: 'scan'; task: ScanTask }
  | { type: 'join'; join: Join }
  | { type: 'readAgain'; task: ReadAgainTask }
  | { type: 'startWork'; name: string; input: unknown }
  | { type: 'doPart'; part: unknown }
  | { type: 'chunk'; stream: number; chunk: Uint8Array | undefined };

export type FromWorker =
  | { type: 'started' }
  | { type: 'done'; result: unknown }
  | {
      type: 'fault';
      fault: [kind: FaultKind, code: string, message: string, details: Record<string, unknown>];
    }
  | { type: 'progress'; records: number }
  /** Asks for the next chunk of a stream. `id` is that of the task whose input it reads. */
  | { type: 'pull'; stream: number; id: number };

const MESSAGE_BYTES = 1024 * 1024;

/** Copies chunks into shared memory. Transferring a buffer instead would slow down every typed array of this thread. */
async function* copyToSharedMemory(input: StreamInput): AsyncGenerator<Uint8Array> {
  let buffer = new Uint8Array(new SharedArrayBuffer(Math.min(input.size, MESSAGE_BYTES)));
  let length = 0;
  for await (const chunk of input.open()) {
    if (length + chunk.length > buffer.length) {
      yield buffer.subarray(0, length);
      buffer = new Uint8Array(new SharedArrayBuffer(Math.max(MESSAGE_BYTES, chunk.length)));
      length = 0;
    }
    buffer.set(chunk, length);
    length += chunk.length;
  }
  yield buffer.subarray(0, length);
}

/** A function cannot cross between threads, so the worker puts its own `open` here, which asks this thread for chunks. */
const withoutOpen = (table: TableFile): TableFile => ({
  ...table,
  input: 'path' in table.input ? table.input : { ...table.input, open: undefined as never },
});

/** The main thread's end of a worker. As a reader, it takes one task at a time, and its pieces must be tables. */
export class WorkerThread implements Reader {
  /** Resolves once the worker can take a task. */
  readonly started: Promise<void>;
  /** A task was given up while the worker was still at it, so it can take no other. */
  isAbandoned = false;
  // The worker's file lies beside this one, in the source and in every bundle, and has the same extension.
  private readonly worker = new Worker(
    new URL(`./worker${/\.\w+$/.exec(new URL(import.meta.url).pathname)}`, import.meta.url),
    { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 24 } },
  );
  private readonly inputs = new Map<number, ByteInput>();
  private readonly streams = new Map<number, AsyncIterator<Uint8Array>>();
  private onRecords!: OnRecords;
  /** The calls that the worker has not answered, in order. */
  private readonly pending: { resolve: (result: never) => void; reject: (error: unknown) => void }[] = [];
  private workInput: unknown;
  private failure: unknown;

  constructor() {
    this.worker.on('message', (message: FromWorker) =>
      this.receive(message).catch((error) => {
        this.isAbandoned = true;
        this.fail(error);
      }),
    );
    this.worker.on('error', (error) => this.fail(error));
    this.worker.on('exit', () => this.fail(new Error('The worker thread stopped')));
    this.started = new Promise((resolve, reject) =>
      this.worker.once('message', resolve).once('error', reject),
    );
  }

  scan(task: ScanTask, onRecords: OnRecords): Promise<Scan> {
    const table = task.piece as TableFile;
    this.inputs.set(task.id, table.input);
    this.onRecords = onRecords;
    return this.call({ type: 'scan', task: { ...task, piece: withoutOpen(table) } });
  }

  join(join: Join): Promise<Joined> {
    return this.call({ type: 'join', join });
  }

  readAgain(task: ReadAgainTask): Promise<FoundRecords[]> {
    return this.call({ type: 'readAgain', task });
  }

  doPart<Input, Part, Result>(
    { name }: Work<Input, Part, Result>,
    input: Input,
    part: Part,
  ): Promise<Result> {
    if (input !== this.workInput)
      this.worker.postMessage({ type: 'startWork', name, input } satisfies ToWorker);
    this.workInput = input;
    return this.call({ type: 'doPart', part });
  }

  async close(): Promise<void> {
    for (const stream of this.streams.values()) stream.return?.().catch(() => {});
    await this.worker.terminate();
  }

  private call<Result>(message: ToWorker): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      this.pending.push({ resolve, reject });
      this.worker.postMessage(message);
    });
  }

  private fail(error: unknown): void {
    this.failure ??= error;
    for (const { reject } of this.pending.splice(0)) reject(this.failure);
  }

  private async receive(message: FromWorker): Promise<void> {
    if (message.type === 'done') this.pending.shift()?.resolve(message.result as never);
    else if (message.type === 'fault') this.pending.shift()?.reject(new Fault(...message.fault));
    else if (message.type === 'progress') await this.onRecords(message.records);
    else if (message.type === 'pull') await this.sendChunk(message.stream, this.inputs.get(message.id)!);
  }

  private async sendChunk(stream: number, input: ByteInput): Promise<void> {
    if (!this.streams.has(stream) && 'open' in input) this.streams.set(stream, copyToSharedMemory(input));
    const { value: chunk } = await this.streams.get(stream)!.next();
    this.worker.postMessage({ type: 'chunk', stream, chunk } satisfies ToWorker);
  }
}
