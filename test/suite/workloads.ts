const TODAY = '2027-01-15';

/**
 * For each function, `write(n)` makes its nth write, and `count()` says through the API how many took effect.
 * `call(method, target, body)` returns the body of a successful reply.
 */
export const workloads = {
  async reconcile(call, api) {
    const run = '/v1/reconcile/shop/runs/2027-01-14';
    await call('PUT', '/v1/reconcile/shop', { compare: [] });
    await call('POST', `${run}/records`, { side: 'theirs', records: [{ order_no: 'other', amount: '1' }] });
    return {
      write: (n) =>
        call('POST', `${run}/records`, { side: 'ours', records: [{ order_no: `A${n}`, amount: '1' }] }),
      async count() {
        await call('POST', run, {});
        await api.afterExample();
        return (await call('GET', run)).summary.ours.records;
      },
    };
  },

  counter: async (call) => ({
    write: () => call('POST', '/v1/counters/sales/increment', {}),
    count: async () => (await call('GET', '/v1/counters/sales')).value,
  }),

  async permission(call, api) {
    await call('PUT', '/v1/permissions/roles/reader', { permissions: ['read'] });
    return {
      write: (n) => call('PUT', `/v1/permissions/users/u${n}/roles/reader`, {}),
      count: async () => (await api.list('/v1/permissions/roles/reader/holders')).length,
    };
  },

  async traffic(call) {
    await call('PUT', '/v1/traffic/blog', { timeZone: 'UTC' });
    return {
      write: (n) =>
        call('POST', '/v1/traffic/blog/events', {
          events: [{ path: '/', visitor: `v${n}`, ip: '192.0.2.1' }],
        }),
      async count() {
        const { pv, uv } = await call('GET', `/v1/traffic/blog/stats?from=${TODAY}&to=${TODAY}`);
        return pv === uv ? pv : { pv, uv };
      },
    };
  },

  async 'sign-in'(call) {
    await call('PUT', '/v1/sign-in/daily', { timeZone: 'UTC' });
    return {
      write: (n) => call('POST', `/v1/sign-in/daily/users/u${n}`, {}),
      count: async () => (await call('GET', `/v1/sign-in/daily/days/${TODAY}`)).users,
    };
  },

  async watch(call, api) {
    const prefix = api.prefix;
    const scan = async () => {
      while (!(await call('POST', '/v1/watches/all/scan', {})).complete);
    };
    await call('PUT', '/v1/watches/all', { prefix });
    await scan();
    return {
      async write(n) {
        while (!(await api.redis.call(['SET', `${prefix}${n}`, 'value']).catch(() => false)));
        await scan();
      },
      async count() {
        await scan();
        return (await api.list('/v1/watches/all/changes')).length;
      },
    };
  },

  sets: async (call) => ({
    write: (n) => call('POST', '/v1/sets/all/add', { members: [`m${n}`] }),
    count: async () => (await call('GET', '/v1/sets/all')).size,
  }),

  follow: async (call, api) => ({
    write: (n) => call('PUT', `/v1/follows/u${n}/following/star`, {}),
    count: async () => (await api.list('/v1/follows/star/followers')).length,
  }),

  async feed(call) {
    const drawn = new Set();
    return {
      async write(n) {
        await call('POST', '/v1/feed/pools/hot/add', { items: [`item${n}`] });
        const { items } = await call('POST', '/v1/feed/users/ann/next', { count: 2 });
        if (items.length === 1) drawn.add(items[0]);
      },
      count: async () => drawn.size,
    };
  },
};
