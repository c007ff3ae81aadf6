import { randomUUID } from 'node:crypto';
import { readBody } from '../http/body.ts';
import { Problem } from '../http/problem.ts';
import type { Exchange } from '../http/server.ts';
import { Unsupported } from '../unsupported.ts';
import type { Engine } from './engine.ts';
import { hasEnded, type Instance, newInstance } from './instance.ts';
import type { Filter } from './instance-table.ts';
import { EventType, type HistoryEvent } from './protocol.ts';

export type Answer = [status: number, body?: unknown];

const bodyLimitMegabytes = 100;

/** What `DurableClient` can ask. Every change is on disk before it is answered, and only what is on disk is shown. */
export class ClientApi {
  readonly #engine: Engine;
  readonly #starting = new Map<string, Promise<void>>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** An unknown orchestrator is accepted, and fails afterwards. */
  async start(exchange: Exchange): Promise<Answer> {
    const { name = '', id = randomUUID().replaceAll('-', '') } = exchange.params;
    const input = await readJson(exchange);
    // The extension checks and then writes, so a start that races another is told that it started, too.
    const racing = this.#starting.get(id);
    await (racing ?? this.#create(newInstance(id, name, input)));
    return [202, { id }];
  }

  status({ params: { id = '' }, query }: Exchange): Answer {
    if (query.showHistory === 'true') throw new Unsupported('showHistory');
    const instance = this.#engine.table.read(id);
    return instance ? [hasEnded(instance) ? 200 : 202, statusOf(instance)] : [404];
  }

  list({ query }: Exchange): Answer {
    const { table } = this.#engine;
    const found = table.matchingIds(filterOf(query)).flatMap((id) => table.read(id) ?? []);
    return [200, found.map(statusOf)];
  }

  async raiseEvent(exchange: Exchange): Promise<Answer> {
    const Input = JSON.stringify((await readJson(exchange)) ?? null);
    return this.#send(exchange, { EventType: EventType.EventRaised, Name: exchange.params.event ?? '', Input });
  }

  terminate(exchange: Exchange): Promise<Answer> {
    return this.#send(exchange, { EventType: EventType.ExecutionTerminated, Reason: exchange.query.reason ?? '' });
  }

  purge({ params: { id = '' } }: Exchange): Promise<Answer> {
    const instance = this.#engine.instances.get(id);
    if (instance && !hasEnded(instance))
      throw new Problem(412, 'Only orchestrations in a terminal state can be purged.');
    return this.#remove(instance ? [id] : []);
  }

  purgeMatching({ query }: Exchange): Promise<Answer> {
    if (!query.createdTimeFrom) throw new Problem(400, 'Purging by a filter needs createdTimeFrom.');
    return this.#remove(this.#engine.table.matchingIds(filterOf(query)));
  }

  #create(instance: Instance): Promise<void> {
    const { id } = instance;
    const existing = this.#engine.instances.get(id);
    if (existing && !hasEnded(existing)) throw new Problem(409, `An instance with ID '${id}' already exists.`);
    const saved = this.#engine.advance(instance).finally(() => this.#starting.delete(id));
    this.#starting.set(id, saved);
    return saved;
  }

  async #send({ params: { id = '' } }: Exchange, event: HistoryEvent): Promise<Answer> {
    const instance = this.#engine.instances.get(id);
    if (!instance) return [404];
    if (hasEnded(instance)) return [410];
    instance.inbox.push(event);
    await this.#engine.advance(instance);
    return [202];
  }

  async #remove(ids: string[]): Promise<Answer> {
    await Promise.all(ids.map((id) => this.#engine.instances.remove(id)));
    return ids.length > 0 ? [200, { instancesDeleted: ids.length }] : [404];
  }
}

async function readJson({ request }: Exchange): Promise<unknown> {
  const body = await readBody(request, bodyLimitMegabytes);
  try {
    return body.length > 0 ? JSON.parse(body.toString()) : undefined;
  } catch {
    throw new Problem(400, 'The body is not valid JSON.');
  }
}

function filterOf({ createdTimeFrom, createdTimeTo, runtimeStatus }: Exchange['query']): Filter {
  return {
    createdFrom: Date.parse(createdTimeFrom ?? '') || 0,
    createdTo: Date.parse(createdTimeTo ?? '') || Number.MAX_SAFE_INTEGER,
    statuses: runtimeStatus?.split(',') ?? [],
  };
}

function statusOf({ name, id, status, input, customStatus, output, createdAt, updatedAt }: Instance): object {
  const inWholeSeconds = (time: number): string => new Date(time).toISOString().replace(/\.\d+/, '');
  return {
    name,
    instanceId: id,
    runtimeStatus: status,
    input: input ?? null,
    customStatus: customStatus ?? null,
    output: output ?? null,
    createdTime: inWholeSeconds(createdAt),
    lastUpdatedTime: inWholeSeconds(updatedAt),
  };
}
