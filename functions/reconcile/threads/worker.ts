import { parentPort } from 'node:worker_threads';
import { Fault } from '../../../shared/fault.ts';
import { matchKeyRange } from '../match-on-threads.ts';
import { LocalReader, type Scan, type ScanTask } from '../prefilter/reader.ts';
import type { TableFile } from '../sources/table/table-file.ts';
import type { FromWorker, ToWorker, Work } from './worker-thread.ts';

// The entry of a worker thread. `WorkerThread` is its other end.

const CHUNKS_AHEAD = 8;
const RECORDS_PER_MESSAGE = 250_000;

const ALL_WORK: Work<never, never, unknown>[] = [matchKeyRange];

let doPart: (part: never) => unknown;
const reader = new LocalReader();
const send = (message: FromWorker): void => parentPort!.postMessage(message);
/** For each stream, the callbacks that wait for its next chunks, in order. */
const waiting: ((chunk: Uint8Array | undefined) => void)[][] = [];

/** Streams an input that only the main thread can open. It asks for several chunks ahead, so that it seldom waits. */
async function* pullChunks(id: number): AsyncGenerator<Uint8Array> {
  const stream = waiting.push([]) - 1;
  const pull = (): Promise<Uint8Array | undefined> =>
    new Promise((resolve) => {
      waiting[stream]!.push(resolve);
      send({ type: 'pull', stream, id });
    });
  const ahead = Array.from({ length: CHUNKS_AHEAD }, pull);
  for (let chunk = await ahead.shift(); chunk; chunk = await ahead.shift()) {
    ahead.push(pull());
    yield chunk;
  }
}

function scan(task: ScanTask): Promise<Scan> {
  const { input } = task.piece as TableFile;
  if ('open' in input) input.open = () => pullChunks(task.id);
  let reported = 0;
  return reader.scan(task, (records) => {
    if (records < reported + RECORDS_PER_MESSAGE) return;
    reported = records;
    send({ type: 'progress', records });
  });
}

parentPort!.on('message', async (message: ToWorker) => {
  try {
    if (message.type === 'chunk') waiting[message.stream]!.shift()!(message.chunk);
    else if (message.type === 'startWork')
      doPart = ALL_WORK.find(({ name }) => name === message.name)!.start(message.input as never);
    else if (message.type === 'doPart') send({ type: 'done', result: doPart(message.part as never) });
    else if (message.type === 'scan') send({ type: 'done', result: await scan(message.task) });
    else if (message.type === 'join') send({ type: 'done', result: await reader.join(message.join) });
    else send({ type: 'done', result: await reader.readAgain(message.task) });
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    send({ type: 'fault', fault: [error.kind, error.code, error.message, error.details] });
  }
});
send({ type: 'started' });
