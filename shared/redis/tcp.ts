import { misconfigured } from '../environment.ts';
import type { Driver } from './driver.ts';
import { checkAfterIdle } from './idle.ts';
import type { Reply, Transport, TransportOptions } from './transport.ts';

/** Loaded on first use, so that functions on REST never pay for ioredis. */
const loadDriver = (): Promise<typeof import('./driver.ts')> => import('./driver.ts');

/** A live connection answers a PING far sooner than this. */
const PING_TIMEOUT_MS = 500;

function withTimeout<T>(timeoutMs: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new DOMException('Redis did not answer', 'TimeoutError')),
      timeoutMs,
    );
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function refuseClusterNode({ protocol }: URL): never {
  const wanted = protocol.replace(':', '+cluster://');
  throw misconfigured('The Redis URL', `names one node of a cluster, so it must start with ${wanted}`);
}

const isMoved = ({ error }: Reply): boolean => error?.startsWith('MOVED ') ?? false;

/** A node of a cluster refuses the keys of the other nodes, and a scan of it would leave them out in silence. */
function requireOneNode(node: Transport, url: URL, encoding: TransportOptions['encoding']): Transport {
  let isChecked = false;
  const transport: Transport = {
    ...node,
    async send(commands) {
      const replies = await node.send(commands);
      return replies.some(isMoved) ? refuseClusterNode(url) : replies;
    },
    async primaries() {
      if (!isChecked) {
        // Any other Redis answers this with an error.
        const [info] = await node.send([['CLUSTER', 'INFO']]);
        const text = Buffer.from(String(info!.result ?? ''), encoding).toString();
        if (Number(/^cluster_size:(\d+)/m.exec(text)?.[1]) > 1) refuseClusterNode(url);
        isChecked = true;
      }
      return [transport];
    },
  };
  return transport;
}

/** One Redis, or a Redis Cluster, over TCP. */
export function createTcpTransport(url: URL, { timeoutMs, encoding }: TransportOptions): Transport {
  const kind = url.protocol.endsWith('+cluster:') ? 'cluster' : 'tcp';
  let driverModule: ReturnType<typeof loadDriver> | undefined;
  let opened: Promise<Driver> | undefined;

  function getDriver(): Promise<Driver> {
    if (opened) return opened;
    driverModule ??= loadDriver();
    const opening = driverModule.then(({ openDriver }) => openDriver(url, timeoutMs));
    const forget = (): void => {
      if (opened === opening) opened = undefined;
    };
    opening.then((driver) => driver.once('end', forget), forget);
    opened = opening;
    return opening;
  }

  const whenAlive = checkAfterIdle(async () => {
    const driver = await opened;
    if (!driver) return;
    await withTimeout(PING_TIMEOUT_MS, (await driverModule!).pingEveryNode(driver)).catch(() => {
      opened = undefined;
      driver.disconnect();
    });
  });

  function createTransport(choose: () => Promise<Driver>): Transport {
    const transport: Transport = {
      kind,
      send: (commands) =>
        withTimeout(
          timeoutMs,
          whenAlive(() =>
            choose().then(async (driver) => (await driverModule!).sendOver(driver, commands, encoding)),
          ),
        ),
      async primaries() {
        const nodes = whenAlive(() =>
          getDriver().then(async (driver) => (await driverModule!).listPrimaries(driver)),
        );
        return (await withTimeout(timeoutMs, nodes)).map((node) => createTransport(async () => node));
      },
      close: async () => (await opened?.catch(() => undefined))?.disconnect(),
    };
    return transport;
  }
  const transport = createTransport(getDriver);
  return kind === 'cluster' ? transport : requireOneNode(transport, url, encoding);
}
