import { describe, expect, test } from 'vitest';
import { shipped, untouched } from './support/books.ts';
import { styles, useShop } from './support/shop.ts';

const shop = useShop();

describe.concurrent('starting', () => {
  test.each(styles)('%s posted several times at once, and again after its end, charges once', async (style) => {
    const order = shop.order(style);
    await order.prepare();

    const answers = await Promise.all([order.post(), order.post(), order.post(), order.post()]);
    const ended = await order.rests('completed', shipped);

    expect(answers.map(({ startedAt }) => startedAt)).toEqual(answers.map(() => ended.startedAt));
    expect(await order.post()).toEqual(ended);
    expect(order.seenAt('before run payment')).toHaveLength(1);
  });

  test('a key that comes with another input, or for another saga, is turned away', async () => {
    const order = await shop.order().place();

    await expect(order.post({ ...order.input, address: 'Elsewhere' })).rejects.toMatchObject({ status: 422 });
    await expect(shop.client.start('order-remote', order.input, { id: order.id })).rejects.toMatchObject({
      status: 422,
    });
    await order.rests('completed', shipped);
  });

  test('bad input starts nothing, and leaves its key free', async () => {
    const order = shop.order();
    await order.prepare();

    await expect(order.post({ ...order.input, priceCents: 1 })).rejects.toMatchObject({ status: 400 });
    await expect(order.status()).rejects.toMatchObject({ status: 404 });
    expect(await order.books()).toEqual(untouched);

    await order.post();
    await order.rests('completed', shipped);
  });

  test.each(['2027-01-02T03:04:05.000+02:00', '{"Timestamp":"x"}', '"); \\ 🏠 \u2028 $OutOfProcData$:'])(
    'the address %s passes through the engine unchanged',
    async (address) => {
      const order = await shop.order('order', { address }).place();

      await order.rests('completed', shipped);
      expect(await order.read('deliveries')).toMatchObject({ address });
    },
  );
});

describe.concurrent('an engine that runs a saga twice', () => {
  test('calls no step when it starts the id afresh after the end', async () => {
    const order = await shop.order().place();
    const ended = await order.rests('completed', shipped);
    const { input } = await shop.orchestrationEnds(order.id);

    await shop.app.durable.startNew('SagaOrchestrator', { instanceId: order.id, input });
    await order.passes('activity to run order', 2);
    await shop.orchestrationEnds(order.id);

    expect(await order.rests('completed', shipped)).toEqual(ended);
    expect(order.calls()).toHaveLength(7);
  });

  test('has each effect once when both runs are in the same step', async () => {
    const order = shop.order();
    const reserving = order.hold('before run stock');
    await order.place();
    await reserving.reached();
    const { input } = await shop.app.durable.getStatus(order.id, { showInput: true });

    const twin = await shop.app.durable.startNew('SagaOrchestrator', { input });
    await order.passes('before run stock', 2);
    reserving.release();

    await Promise.all([shop.orchestrationEnds(order.id), shop.orchestrationEnds(twin)]);
    await order.rests('completed', shipped);
  });
});
