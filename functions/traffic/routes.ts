import { route } from '../../shared/http/route.ts';
import { DEFAULT_CAPACITY } from './limits.ts';
import { readingRoutes } from './routes/reading.ts';
import { recordingRoutes } from './routes/recording.ts';
import { requireSite } from './routes/resolve.ts';
import { settingsBody, settingsReply, siteParams } from './schemas.ts';
import { saveSite } from './sites.ts';

const DEFAULT_HITS_PER_VISITOR = 100;

export const routes = [
  route({
    name: 'putTrafficSite',
    summary: 'Register a site, or replace its settings',
    method: 'PUT',
    path: '/v1/traffic/{site}',
    scope: 'traffic:write',
    params: siteParams,
    body: settingsBody,
    reply: settingsReply,
    async handle({ params, body, idempotency }, services) {
      const { hitsPerDay = Math.max(body.capacity, DEFAULT_CAPACITY) * DEFAULT_HITS_PER_VISITOR } = body;
      const settings = { ...body, hitsPerDay };
      await saveSite(services, params.site, settings, idempotency);
      return settings;
    },
  }),
  route({
    name: 'getTrafficSite',
    summary: 'Get a site’s settings',
    method: 'GET',
    path: '/v1/traffic/{site}',
    scope: 'traffic:read',
    params: siteParams,
    reply: settingsReply,
    async handle({ params }, services) {
      const { name: _name, secret: _secret, ...settings } = await requireSite(services, params.site);
      return settings;
    },
  }),
  ...recordingRoutes,
  ...readingRoutes,
];
