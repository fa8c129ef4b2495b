import { parentPort, workerData } from 'node:worker_threads';
import { startGateway } from '../../../infra/local/gateway/gateway.ts';

parentPort.postMessage((await startGateway(workerData)).url);
