import { setMaxListeners } from 'node:events';
import type { TokenCredential } from '@azure/identity';
import { ServiceBusClient } from '@azure/service-bus';
import { checkOutgoing } from './limits.ts';
import type { Broker, Queue } from './queue.ts';
import { callServiceBus, RETRY_OPTIONS } from './service-bus-calls.ts';
import { serviceBusInbox } from './service-bus-inbox.ts';
import { toServiceBus } from './service-bus-messages.ts';

export type ServiceBusOptions =
  | { readonly connectionString: string }
  | {
      /** Fully qualified, like `shop.servicebus.windows.net`. */
      readonly namespace: string;
      readonly credential: TokenCredential;
    };

/** The queues in Azure. They must exist, with duplicate detection on. Connects on first use, and after an outage. */
export function openServiceBusBroker(options: ServiceBusOptions): Broker {
  const client =
    'connectionString' in options
      ? new ServiceBusClient(options.connectionString, { retryOptions: RETRY_OPTIONS })
      : new ServiceBusClient(options.namespace, options.credential, { retryOptions: RETRY_OPTIONS });
  const queues = new Map<string, Queue>();
  // Closing the client alone leaves its receives waiting, and their timers keep the process alive.
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  return {
    queue(name: string): Queue {
      const queue = queues.get(name) ?? serviceBusQueue(client, name, closing.signal);
      queues.set(name, queue);
      return queue;
    },
    close(): Promise<void> {
      closing.abort();
      return client.close();
    },
  };
}

function serviceBusQueue(client: ServiceBusClient, name: string, closed: AbortSignal): Queue {
  const sender = client.createSender(name);
  return {
    ...serviceBusInbox(client, name, closed),
    deadLetters: serviceBusInbox(client, name, closed, 'deadLetter'),
    async send(outgoing, signal): Promise<void> {
      checkOutgoing(outgoing);
      const send = (abortSignal: AbortSignal): Promise<void> =>
        sender.sendMessages(toServiceBus(outgoing), { abortSignal });
      await callServiceBus(`send to "${name}"`, send, { signal });
    },
  };
}
