import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import { Fault } from './fault.ts';

const serviceName = process.env.AWS_LAMBDA_FUNCTION_NAME ?? 'tallyset';

/** Log no bodies, ids from paths, or addresses. */
export const logger = new Logger({ serviceName });
const metrics = new Metrics({ serviceName, namespace: 'Tallyset' });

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
  metrics.addMetric('Duration', 'Milliseconds', Math.round(durationMs * 100) / 100);
  metrics.addMetric('Faults', 'Count', Number(failed));
  // The logger writes `service` itself.
  const { service: _, ...measured } = metrics.serializeMetrics();
  metrics.clearMetrics();
  if (failed) logger.error(message, { ...fields, ...measured });
  else logger.info(message, { ...fields, ...measured });
}
