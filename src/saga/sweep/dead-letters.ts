import type { Delivery } from '../../queue/queue.ts';
import type { Consumer } from '../consumers.ts';
import { queues } from '../names.ts';
import { messageReport } from '../reports/collect.ts';
import { shelve } from '../reports/shelf.ts';
import type { Runtime } from '../runtime.ts';
import { messageOf } from '../text.ts';

const BATCH = 20;
const BATCHES = 50;

/**
 * A message is dead-lettered by an outage or by what it holds. So it is handled once more, and if that fails too it
 * goes to a person. It leaves the dead-letter queue only after one or the other.
 */
export async function collectDeadLetters(
  runtime: Runtime,
  queue: string,
  consumer: Consumer | undefined,
): Promise<void> {
  const { deadLetters } = runtime.broker.queue(queue);
  const collect = async (delivery: Delivery): Promise<void> => {
    try {
      if (!consumer) throw new Error(delivery.deadLetterReason ?? 'It was dead-lettered.');
      await consumer(runtime, delivery);
    } catch (error) {
      // The collector fails only when the store does, and the message is a report already.
      if (queue === queues.reports) throw error;
      const report = messageReport(queue, delivery, messageOf(error), runtime.now());
      // Sent on to the report queue like any other, because that is what the alert counts.
      await shelve(runtime.store, { report, version: 0, unsent: true });
      runtime.log.warn(`queue=${queue} report=${report.id} state=open`);
    }
  };
  const settle = (delivery: Delivery): Promise<void> =>
    collect(delivery).then(
      () => delivery.complete(),
      (error) => delivery.abandon().then(() => Promise.reject(error)),
    );

  // A peek answers at once, where a receive on an empty queue waits.
  for (let batch = 0; batch < BATCHES && (await deadLetters.peek(1)).length > 0; batch++) {
    const deliveries = await deadLetters.receive({ max: BATCH, waitMs: 1000 });
    if (deliveries.length === 0) return;
    await Promise.all(deliveries.map(settle));
  }
}
