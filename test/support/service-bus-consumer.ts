import rhea, { type Delivery, type EventContext, type Sender } from 'rhea';
import type { BusQueue, Disposition } from './service-bus-queue.ts';
import { LOCK_LOST } from './service-bus-requests.ts';

/** What rhea keeps on a link but leaves out of its types. */
type Link = Sender & { credit: number; delivery_count: number; connection: { _register(): void } };
const outcomes = rhea.message as unknown as Record<
  'accepted' | 'rejected',
  (fields?: object) => { described(): unknown }
>;

/** Serves one receiver of the SDK. The returned function sends it what is due, as far as its credit goes. */
export function serveConsumer(sender: Sender, queue: BusQueue, onChange: () => void): () => void {
  const link = sender as Link;
  const tokens = new WeakMap<Delivery, string>();
  /** rhea counts a delivery against the credit only once its frame is written. */
  let creditUsed = 0;
  let isDraining = false;

  function settle({ delivery }: Required<EventContext>, disposition: Disposition): void {
    const isHeld = queue.settle(tokens.get(delivery) ?? '', disposition);
    delivery.update(true, (isHeld ? outcomes.accepted() : outcomes.rejected({ error: LOCK_LOST })).described());
    // The SDK never confirms, and rhea would keep the delivery in its buffer of 2,048 until it did.
    Object.assign(delivery, { remote_settled: true });
    onChange();
  }

  function feed(): void {
    while (creditUsed < link.delivery_count + link.credit && link.sendable()) {
      const locked = queue.lockNext(link.connection);
      if (!locked) break;
      tokens.set(link.send(locked.message, tagOf(locked.token)), locked.token);
      creditUsed += 1;
    }
    if (isDraining && creditUsed === link.delivery_count) {
      isDraining = false;
      creditUsed += link.credit;
      link.set_drained(true);
      link.connection._register();
    }
  }

  link.on('accepted', (context) => settle(context, 'complete'));
  link.on('modified', (context) => settle(context, 'abandon'));
  link.on('released', (context) => settle(context, 'abandon'));
  link.on('rejected', (context) =>
    settle(context, { deadLetter: context.delivery.remote_state.error?.info?.DeadLetterReason }),
  );
  link.on('sendable', feed);
  link.on('sender_draining', () => {
    isDraining = true;
    feed();
    setImmediate(onChange);
  });
  return feed;
}

/** A delivery's tag is its lock token as a .NET Guid, whose first three fields are little-endian. */
function tagOf(token: string): Buffer {
  const tag = Buffer.from(token.replaceAll('-', ''), 'hex');
  tag.subarray(0, 4).swap32();
  tag.subarray(4, 8).swap16();
  return tag;
}
