import { checkOutgoing } from './limits.ts';
import type { Broker, Inbox, Queue } from './queue.ts';
import { Connection, type ServiceBusOptions } from './service-bus-connection.ts';
import { serviceBusInbox } from './service-bus-inbox.ts';
import { toServiceBus } from './service-bus-messages.ts';

export type { ServiceBusOptions };

/** The queues in Azure. They must exist, with duplicate detection on. Connects on first use, and after an outage. */
export function openServiceBusBroker(options: ServiceBusOptions): Broker {
  let connection = new Connection(options);
  let isClosed = false;
  const connected = new Map<string, Queue>();

  /** The queue on a connection that works, as far as is known. */
  function current(name: string): Queue {
    if (isClosed) throw new Error('The broker is closed.');
    if (connection.closed.aborted) {
      connection = new Connection(options);
      connected.clear();
    }
    const queue = connected.get(name) ?? serviceBusQueue(connection, name);
    connected.set(name, queue);
    return queue;
  }

  const forwardTo = (inbox: () => Inbox): Inbox => ({
    receive: async (wanted) => (wanted.signal?.aborted ? [] : inbox().receive(wanted)),
    peek: async (max, signal) => inbox().peek(max, signal),
  });

  return {
    queue: (name) => ({
      ...forwardTo(() => current(name)),
      deadLetters: forwardTo(() => current(name).deadLetters),
      send: async (message, signal) => current(name).send(message, signal),
    }),
    close(): Promise<void> {
      isClosed = true;
      return connection.close();
    },
  };
}

function serviceBusQueue(connection: Connection, name: string): Queue {
  const sender = connection.client.createSender(name);
  return {
    ...serviceBusInbox(connection, name),
    deadLetters: serviceBusInbox(connection, name, 'deadLetter'),
    async send(outgoing, signal): Promise<void> {
      checkOutgoing(outgoing);
      const send = (abortSignal: AbortSignal): Promise<void> =>
        sender.sendMessages(toServiceBus(outgoing), { abortSignal });
      await connection.call(`send to "${name}"`, send, { signal });
    },
  };
}
