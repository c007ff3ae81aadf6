import type { ServiceBusReceivedMessage, ServiceBusReceiver } from '@azure/service-bus';
import Long from 'long';
import pLimit from 'p-limit';
import { checkMax } from './limits.ts';
import type { Delivery, Inbox, Message } from './queue.ts';
import type { Connection } from './service-bus-connection.ts';
import { fromServiceBus } from './service-bus-messages.ts';

/** Long enough for messages that are already waiting to arrive. */
const ROUND_TRIP_MS = 50;

export function serviceBusInbox(connection: Connection, name: string, subQueueType?: 'deadLetter'): Inbox {
  const { client, closed } = connection;
  const newReceiver = (): ServiceBusReceiver =>
    client.createReceiver(name, { subQueueType, skipParsingBodyAsJson: true, maxAutoLockRenewalDurationInMs: 0 });
  const peeker = newReceiver();
  /** A receiver serves one receive at a time. */
  const idle: ServiceBusReceiver[] = [];
  /** The AMQP library merges settlements of the same tick into one frame, which completes an abandoned message. */
  const oneAtATime = pLimit(1);

  function deliver(receiver: ServiceBusReceiver, message: ServiceBusReceivedMessage): Delivery {
    const settle = (request: () => Promise<void>): Promise<void> =>
      oneAtATime(() => connection.call(`settle a message of "${name}"`, request));
    return {
      ...fromServiceBus(message),
      complete: () => settle(() => receiver.completeMessage(message)),
      abandon: () => settle(() => receiver.abandonMessage(message)),
      deadLetter: (deadLetterReason) =>
        settle(() => receiver.deadLetterMessage(message, { deadLetterReason, deadLetterErrorDescription: '' })),
    };
  }

  /**
   * An aborted SDK receive keeps its credit, and the next message would be locked with nobody to take it.
   * So the receive runs on after its caller has left, and gives back what it gets.
   */
  async function take(max: number, waitMs: number, callerLeft: AbortSignal): Promise<Delivery[]> {
    const receiver = idle.pop() ?? newReceiver();
    try {
      const messages = await receiveAtOnce(receiver, max, waitMs, closed);
      const deliveries = messages.map((message) => deliver(receiver, message));
      if (callerLeft.aborted) await Promise.all(deliveries.map((delivery) => delivery.abandon()));
      return deliveries;
    } finally {
      idle.push(receiver);
    }
  }

  async function oldest(max: number, abortSignal: AbortSignal): Promise<Message[]> {
    const messages: ServiceBusReceivedMessage[] = [];
    // A page may be short while more remain.
    while (messages.length < max) {
      const fromSequenceNumber = messages.at(-1)?.sequenceNumber?.add(1) ?? Long.ZERO;
      const page = await peeker.peekMessages(max - messages.length, { fromSequenceNumber, abortSignal });
      if (page.length === 0) break;
      messages.push(...page);
    }
    return messages.map(fromServiceBus);
  }

  return {
    async receive({ max, waitMs, signal }): Promise<Delivery[]> {
      checkMax(max);
      const limits = { signal, waitMs };
      try {
        return await connection.call(`receive from "${name}"`, (callerLeft) => take(max, waitMs, callerLeft), limits);
      } catch (error) {
        if (signal?.aborted || closed.aborted) return [];
        throw error;
      }
    },

    async peek(max, signal): Promise<Message[]> {
      checkMax(max);
      return connection.call(`peek at "${name}"`, (abortSignal) => oldest(max, abortSignal), { signal });
    },
  };
}

/** Asked for several messages, the SDK holds the first for a second in the hope of more. */
async function receiveAtOnce(
  receiver: ServiceBusReceiver,
  max: number,
  waitMs: number,
  abortSignal: AbortSignal,
): Promise<ServiceBusReceivedMessage[]> {
  const receive = (count: number, maxWaitTimeInMs: number): Promise<ServiceBusReceivedMessage[]> =>
    receiver.receiveMessages(count, { maxWaitTimeInMs, abortSignal });
  const first = await receive(1, Math.max(waitMs, ROUND_TRIP_MS));
  if (first.length === 0 || first.length >= max) return first;
  // The first is locked by now, so it is handed over even if the rest cannot be had.
  const rest = await receive(max - first.length, ROUND_TRIP_MS).catch(() => []);
  return [...first, ...rest];
}
