import { beforeEach } from 'vitest';
import type { Broker, Delivery, Inbox, Message, Queue } from '../../src/queue/queue.ts';
import { openServiceBusBroker } from '../../src/queue/service-bus.ts';
import { openSqliteBroker } from '../../src/queue/sqlite.ts';
import { useDatabaseFile } from '../store/local.ts';
import { type ServiceBusStandIn, startServiceBus } from '../support/service-bus.ts';

export interface Subject {
  /** Opens another broker on the same queues, until the test ends. */
  open(): Broker;
  broker: Broker;
  /** Empty at the start of each test. */
  queue: Queue;
}

type Options = { lockMs?: number };

function useBroker(open: () => Broker): Subject {
  const subject = {} as Subject;
  beforeEach(() => {
    const opened: Broker[] = [];
    subject.open = () => {
      const broker = open();
      opened.push(broker);
      return broker;
    };
    subject.broker = subject.open();
    subject.queue = subject.broker.queue('work');
    return () => Promise.all(opened.map((broker) => broker.close()));
  });
  return subject;
}

export function useSqlite(options?: Options) {
  const local = useDatabaseFile();
  return Object.assign(
    useBroker(() => openSqliteBroker(local.file, options)),
    { local },
  );
}

export function useServiceBus(options?: Options) {
  const azure = {} as { bus: ServiceBusStandIn };
  beforeEach(async () => {
    azure.bus = await startServiceBus(options);
    return () => azure.bus.close();
  });
  return Object.assign(
    useBroker(() => openServiceBusBroker({ connectionString: azure.bus.connectionString })),
    { azure },
  );
}

/** Every implementation that has to keep the contract. Call `use` inside a `describe`. */
export const brokers: { name: string; use(options?: Options): Subject }[] = [
  { name: 'SQLite', use: useSqlite },
  { name: 'Service Bus', use: useServiceBus },
];

/** Longer than a test may take: a receive that waits it out fails the test. */
export const FOREVER = 10 * 60_000;

export async function receiveAll(inbox: Inbox, count: number): Promise<Delivery[]> {
  const deliveries: Delivery[] = [];
  while (deliveries.length < count) {
    deliveries.push(...(await inbox.receive({ max: count - deliveries.length, waitMs: FOREVER })));
  }
  return deliveries;
}

export async function receiveOne(inbox: Inbox): Promise<Delivery> {
  const [delivery] = await inbox.receive({ max: 1, waitMs: FOREVER });
  if (!delivery) throw new Error('The receive ended early.');
  return delivery;
}

export async function sendAll(queue: Queue, ...ids: string[]): Promise<void> {
  for (const id of ids) await queue.send({ id, body: '{}' });
}

export const idsOf = (messages: Message[]) => messages.map(({ id }) => id);
