import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import { Fault } from './fault.ts';

const serviceName = process.env.AWS_LAMBDA_FUNCTION_NAME ?? 'tallyset';

// Made on first use: opening their console would take a sixth of a bundle's import time.
let powertools: { logger: Logger; metrics: Metrics } | undefined;

function tools(): NonNullable<typeof powertools> {
  powertools ??= {
    logger: new Logger({ serviceName }),
    metrics: new Metrics({ serviceName, namespace: 'Tallyset' }),
  };
  return powertools;
}

/** Log no bodies, no users' ids and no addresses. */
export const logger = {
  warn: (message: string, fields: Record<string, unknown> = {}): void => tools().logger.warn(message, fields),
  error: (message: string, fields: Record<string, unknown> = {}): void =>
    tools().logger.error(message, fields),
};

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
  const { logger, metrics } = tools();
  metrics.addMetric('Duration', 'Milliseconds', Math.round(durationMs * 100) / 100);
  metrics.addMetric('Faults', 'Count', Number(failed));
  // The logger writes `service` itself.
  const { service: _, ...measured } = metrics.serializeMetrics();
  metrics.clearMetrics();
  if (failed) logger.error(message, { ...fields, ...measured });
  else logger.info(message, { ...fields, ...measured });
}
