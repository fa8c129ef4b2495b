import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { describeError, record } from './telemetry.ts';

type Timing = { startedAt: number };

/** An entry for EventBridge or another function. A failure is logged and thrown on, for Lambda to retry. */
export function jobHandler<Event, Result>(
  run: (event: Event, remainingMs: () => number) => Promise<Result>,
): (event: Event, context: Context) => Promise<Result> {
  const finish = ({ internal, context, error }: middy.Request<Event, Result, Error, Context, Timing>): void =>
    record('job', performance.now() - internal.startedAt, Boolean(error), {
      requestId: context.awsRequestId,
      ...(error && describeError(error)),
    });

  // The early time-out would report an end without stopping the work.
  return middy<Event, Result, Error, Context, Timing>({ timeoutEarlyInMillis: 0 })
    .before(({ internal }) => {
      internal.startedAt = performance.now();
    })
    .after(finish)
    .onError(finish)
    .handler((event: Event, context: Context) => run(event, () => context.getRemainingTimeInMillis()));
}
