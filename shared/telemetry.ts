import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import { Fault } from './fault.ts';

const serviceName = process.env.AWS_LAMBDA_FUNCTION_NAME ?? 'tallyset';

interface Tools {
  logger: Logger;
  /** Tells CloudWatch which members of a line are metrics. It is the same for every line. */
  metricsHeader: object;
}

// Made on first use: opening their console would take a sixth of a bundle's import time.
let opened: Tools | undefined;

function tools(): Tools {
  opened ??= {
    logger: new Logger({ serviceName }),
    metricsHeader: new Metrics({ serviceName, namespace: 'Tallyset' })
      .addMetric('Duration', 'Milliseconds', 0)
      .addMetric('Faults', 'Count', 0)
      .serializeMetrics()._aws,
  };
  return opened;
}

/** Log no bodies, no users' ids and no addresses. */
export const warn = (message: string, fields: Record<string, unknown>): void =>
  tools().logger.warn(message, fields);

/** What is safe to log of an error. A foreign error's message may quote users' data, so only its origin is kept. */
export function describeError(error: unknown): Record<string, unknown> {
  if (error instanceof Fault) {
    const ours = error.kind === 'internal' || error.kind === 'unavailable';
    return { code: error.code, cause: ours ? error.message : undefined };
  }
  const { name, stack } = error instanceof Error ? error : new Error();
  return {
    code: 'internal_error',
    cause: name,
    stack: stack?.split('\n').filter((line) => /^\s+at /.test(line)),
  };
}

/** One line for each invocation, which CloudWatch reads both as a log and as metrics. */
export function record(message: string, durationMs: number, failed: boolean, fields: object): void {
  const { logger, metricsHeader } = tools();
  logger[failed ? 'error' : 'info'](message, {
    ...fields,
    Duration: Math.round(durationMs * 100) / 100,
    Faults: Number(failed),
    _aws: { ...metricsHeader, Timestamp: Date.now() },
  });
}
