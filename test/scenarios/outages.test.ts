import { afterEach, expect, test } from 'vitest';
import type { Report } from '../../src/client/client.ts';
import { dispatched, recalled, refunded, rejected, shipped } from './support/books.ts';
import { eventually } from './support/eventually.ts';
import { refuses } from './support/faults.ts';
import type { Order } from './support/order.ts';
import { useShop } from './support/shop.ts';

const shop = useShop({ azureServices: true, speed: 10, env: { SAGA_SWEEP_PATIENCE: '2s' } });

function setDown({ store = false, queue = false }) {
  shop.app.cosmos?.setDown(store);
  shop.app.serviceBus?.setDown(queue);
}

afterEach(() => setDown({}));

/** Stops an order on its way back, at the door of the activity that is to recall its parcel. */
async function aboutToRecall() {
  const order = shop.order();
  const [dispatching, recalling] = [order.hold('after run delivery'), order.hold('activity to compensate delivery')];
  await order.place();
  await dispatching.reached();
  await order.cancel();
  dispatching.release();
  await recalling.reached();
  return { order, goOn: recalling.release };
}

const deadReports = () => shop.backends.broker.queue('exception-reports').deadLetters.peek(10);

const listedWhileDown = (order: Order, round: number) =>
  eventually(async () => {
    const list = await shop.client.reports({ sagaId: order.id });
    expect(list).toMatchObject({ storeDown: true, items: [{ state: 'open', step: 'delivery', round }] });
    return list.items[0] as Report;
  });

test('while the store is down a report is listed from the queue, also dead-lettered and in its second round', async () => {
  const { order, goOn } = await aboutToRecall();
  order.throwAt('report on the queue');
  setDown({ store: true });
  goOn();

  await eventually(async () => expect(await deadReports()).toHaveLength(1));
  const { id } = await listedWhileDown(order, 1);
  expect(await shop.client.report(id)).toMatchObject({ input: order.input, attempts: 3 });
  await expect(shop.client.decide(id, 'retry')).rejects.toMatchObject({ status: 503 });
  setDown({});
  await order.rests('needs-review', dispatched);
  await eventually(async () => expect(await deadReports()).toEqual([]));

  const retrying = order.hold('activity to compensate delivery');
  const before = order.seenAt('activity to compensate delivery').length;
  await order.retry();
  await order.passes('activity to compensate delivery', before + 1);
  setDown({ store: true });
  retrying.release();
  await listedWhileDown(order, 2);

  setDown({});
  await order.rests('needs-review', dispatched);
  await order.retry();
  await order.rests('compensated', recalled);
});

test('while the queue is down a report is stored, listed and decided', async () => {
  setDown({ queue: true });
  const order = await shop.order().place(refuses('run delivery'), refuses('compensate payment'));

  await order.rests('needs-review', { ...rejected, payment: 'captured' });
  await order.retry();
  await order.rests('compensated', refunded);

  setDown({});
  await eventually(() => order.read('orders', 'notice'));
});

test('a report that was stored while the queue was down is sent when it is back', async () => {
  setDown({ queue: true });
  const order = await shop.order().place(refuses('run confirm'));
  await order.rests('needs-review');
  expect(order.seenAt('report on the queue')).toEqual([]);

  setDown({});

  await order.passes('report on the queue');
  await order.retry();
  await order.rests('completed', shipped);
});

test('with both down in mid-compensation, the report comes when they are back', async () => {
  const { order, goOn } = await aboutToRecall();
  const logged = shop.app.logs().length;
  setDown({ store: true, queue: true });
  goOn();
  await eventually(() => expect(shop.app.logs().slice(logged)).toMatch(/exception-reports .* could not be sent yet/));

  setDown({});

  await order.rests('needs-review', dispatched);
  await order.retry();
  await order.rests('compensated', recalled);
});

test('a choreographed saga loses no event when the queue goes down between a write and its publish', async () => {
  const order = shop.order('order-choreographed');
  const paying = order.hold('after run payment');
  await order.place();
  await paying.reached();
  setDown({ queue: true });
  paying.release();
  await order.stepShows('payment', { state: 'done' });

  setDown({});

  await order.rests('completed', shipped);
});
