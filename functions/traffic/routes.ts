import { route } from '../../shared/http/route.ts';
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
      const settings = { ...body, hitsPerDay: body.hitsPerDay ?? body.capacity * DEFAULT_HITS_PER_VISITOR };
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
