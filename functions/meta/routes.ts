import * as v from 'valibot';
import { route } from '../../shared/http/route.ts';

export const routes = [
  route({
    name: 'getHealth',
    summary: 'Check that the suite is ready',
    method: 'GET',
    path: '/v1/health',
    scope: 'public',
    reply: v.object({ status: v.literal('ok') }),
    async handle(_, { redis }) {
      await redis.call(['PING']);
      return { status: 'ok' as const };
    },
  }),
];
