import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redisProgram } from '../../infra/local/redis-server.ts';
import { sum } from '../../shared/lists.ts';
import { useBackend } from '../support/suite.ts';
import { counterOn, openApi, outcome } from './api.ts';

const backend = await useBackend();

const STOCK = 12;
const PER_ACTOR = 6;
const ACTORS = ['ann', 'bob', 'cy'];
const REFUSALS = {
  held: '409 hold_not_confirmed',
  lapsed: '409 hold_lapsed',
  sold: '409 hold_confirmed',
  released: '409 hold_released',
  refunded: '409 already_refunded',
};
const MOVES = { confirm: ['held', 'sold'], release: ['held', 'released'], refund: ['sold', 'refunded'] };

/** A list of holds and sales, from which every figure is summed afresh. */
class Model {
  tickets = [];

  total(state, actor = undefined) {
    const matching = this.tickets.filter((each) => each.state === state && (!actor || each.actor === actor));
    return sum(matching.map(({ amount }) => amount));
  }

  get value() {
    return STOCK - this.total('held') - this.total('sold');
  }

  allowance(actor) {
    return PER_ACTOR - this.total('held', actor) - this.total('sold', actor);
  }

  take({ amount, actor, seconds }, { id, expiresAt }) {
    if (amount > this.value) return '409 below_min';
    if (amount > this.allowance(actor)) return '409 actor_limit';
    this.tickets.push({
      id,
      amount,
      actor,
      state: seconds ? 'held' : 'sold',
      lapsesAt: Date.parse(expiresAt),
    });
    return this.value;
  }

  settle(action, ticket) {
    const [from, to] = MOVES[action];
    if (ticket.state !== from && (ticket.state !== to || action === 'refund')) return REFUSALS[ticket.state];
    ticket.state = to;
    return this.value;
  }

  /** What has lapsed stays lapsed, even if the clock then goes back. */
  tick(now) {
    for (const ticket of this.tickets) {
      if (ticket.state === 'held' && ticket.lapsesAt <= now) ticket.state = 'lapsed';
    }
  }
}

const purchase = { amount: fc.integer({ min: 1, max: 4 }), actor: fc.constantFrom(...ACTORS) };
const operation = fc.oneof(
  fc.record(purchase),
  { arbitrary: fc.record({ ...purchase, seconds: fc.constantFrom(1, 5, 60, 900) }), weight: 2 },
  { arbitrary: fc.record({ action: fc.constantFrom(...Object.keys(MOVES)), pick: fc.nat(4) }), weight: 4 },
  fc.record({ repeat: fc.nat() }),
  fc.record({ jumpMs: fc.constantFrom(-4000, -500, 1, 999, 1000, 5000, 60_000, 3_600_000) }),
);

async function play(operations) {
  const api = openApi(backend);
  const stock = await counterOn(api, 'stock', { value: STOCK, max: STOCK, perActor: PER_ACTOR });
  const model = new Model();
  const history = [];

  async function send(call, predict) {
    const once = { idempotencyKey: `call-${history.length}` };
    const reply = await call(once);
    expect(await outcome(reply)).toBe(predict(reply.body));
    history.push({ again: () => call(once), body: reply.body });
  }

  for (const each of operations) {
    const { amount, actor, seconds, action, pick, repeat, jumpMs } = each;
    if (amount) {
      const call = (once) =>
        seconds ? stock.hold(each, once) : stock.decrement({ by: amount, actor }, once);
      await send(call, (body) => model.take(each, body));
    } else if (action && model.tickets.length > 0) {
      const ticket = model.tickets.at(-1 - (pick % model.tickets.length));
      await send(
        (once) => stock[action](ticket.id, once),
        () => model.settle(action, ticket),
      );
    } else if (repeat !== undefined && history.length > 0) {
      const { again, body } = history[repeat % history.length];
      expect((await again()).body).toEqual(body);
    } else if (jumpMs) {
      api.clock.advance(jumpMs);
      model.tick(api.clock.now());
    }

    const read = await api.post('/v1/counters/read', {
      items: ACTORS.map((actor) => ({ name: 'stock', actor })),
    });
    const [{ value, held }] = read.body.items;
    expect(value + held + model.total('sold')).toBe(STOCK);
    expect(value).toBe(model.value);
    expect(read.body.items.map(({ allowance }) => allowance)).toEqual(
      ACTORS.map((name) => model.allowance(name)),
    );
  }
}

test('under random operations, repeats and clock jumps, stock + held + sold is constant', async () => {
  const operations = fc.array(operation, { minLength: 20, maxLength: 60 });
  await fc.assert(fc.asyncProperty(operations, play), { seed: 6, numRuns: redisProgram ? 40 : 5 });
});
