import type { GenericSchema, InferInput, InferOutput, ObjectEntries } from 'valibot';
import type { FunctionDefinition } from '../shared/definition.ts';
import type { HttpReply } from '../shared/http/message.ts';
import type { Route } from '../shared/http/route.ts';
import type { Page } from '../shared/paging.ts';
import { TallysetError, toTallysetError } from './error.ts';
import type { CallOptions, Closable, Pages } from './options.ts';
import { type Call, createCallBuilder, type Input } from './request.ts';

/** Carries calls to the functions, in this process or over HTTP. */
export interface Transport {
  /** Resolves to a successful reply, and throws any problem. */
  send(definition: FunctionDefinition, route: Route, call: Call): Promise<HttpReply>;
  close(): Promise<void>;
}

// These types serve the command and other code of this repository. The package's own are written out in full
// by infra/build/library-types.ts, so that users need no valibot and see plain fields in their editor.

type FieldsOf<Schema> = Schema extends GenericSchema
  ? unknown extends InferInput<Schema>
    ? unknown
    : InferInput<Schema> extends string
      ? { body: string }
      : InferInput<Schema>
  : never;
type AsText<Fields> = { [Name in keyof Fields]: string | number | boolean };
type Result<Reply> = Reply extends Page<unknown, string> ? Pages<Reply> : Promise<Reply>;
type Method<R extends Route> = (
  input: FieldsOf<R['params']> &
    AsText<FieldsOf<R['query']>> &
    FieldsOf<R['body']> & { idempotencyKey?: string },
  options?: CallOptions,
) => Result<InferOutput<NonNullable<R['reply']>>>;

export type Client<Definition extends FunctionDefinition> = Closable & {
  [R in Definition['routes'][number] as string extends R['name'] ? never : R['name']]: Method<R>;
};

/** A preflight is a browser's own request, so it has no method here. */
export const hasClientMethod = (route: Route): boolean => route.method !== 'OPTIONS';

export function isPaged({ reply }: Route): boolean {
  const entries = (reply as { entries?: ObjectEntries } | undefined)?.entries ?? {};
  return 'items' in entries && 'next' in entries;
}

type Invoke = (input?: Input, options?: CallOptions) => Promise<unknown>;

function withPaging(invoke: Invoke): Invoke {
  return (input, options) => {
    const first = invoke(input, options);
    async function* readItems(): AsyncGenerator<unknown> {
      let page = (await first) as Page<unknown, string>;
      yield* page.items;
      while (page.next !== null) {
        // The caller's idempotency key belongs to the first request, and would be refused with another cursor.
        const next = { ...input, cursor: page.next, idempotencyKey: undefined };
        page = (await invoke(next, options)) as Page<unknown, string>;
        yield* page.items;
      }
    }
    return Object.assign(first, { [Symbol.asyncIterator]: readItems });
  };
}

function readResult(route: Route, { body }: HttpReply): unknown {
  if (!route.reply) return undefined;
  return route.produces ? body : JSON.parse(body!);
}

/** A method for each route of the functions, named as the route is. */
export function createClient<Definition extends FunctionDefinition>(
  definitions: readonly Definition[],
  transport: Transport,
): Client<Definition> {
  let running = 0;
  let onIdle: (() => void) | undefined;
  let closed: Promise<void> | undefined;

  function createMethod(definition: Definition, route: Route): Invoke {
    const buildCall = createCallBuilder(route);
    return async (input = {}, options = {}) => {
      if (closed)
        throw new TallysetError(route.name, {
          status: 500,
          code: 'client_closed',
          detail: 'The client is closed.',
        });
      running++;
      try {
        return readResult(route, await transport.send(definition, route, buildCall(input, options)));
      } catch (error) {
        throw toTallysetError(route.name, error);
      } finally {
        if (--running === 0) onIdle?.();
      }
    };
  }

  async function closeWhenIdle(): Promise<void> {
    if (running > 0) {
      await new Promise<void>((resolve) => {
        onIdle = resolve;
      });
    }
    await transport.close();
  }

  const client: Record<string, unknown> = { close: () => (closed ??= closeWhenIdle()) };
  for (const definition of definitions) {
    for (const route of definition.routes.filter(hasClientMethod)) {
      const method = createMethod(definition, route);
      client[route.name] = isPaged(route) ? withPaging(method) : method;
    }
  }
  return client as Client<Definition>;
}
