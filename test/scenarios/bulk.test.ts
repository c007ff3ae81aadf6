import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { allReports, decideAll, summaryOf } from '../../src/client/bulk.ts';
import { LONG } from './support/eventually.ts';
import { refuses } from './support/faults.ts';
import { useShop } from './support/shop.ts';

const shop = useShop();

test('an operator who retries 200 reports hears how many were resolved, and which are still open', LONG, async () => {
  const [sku, customerId] = await Promise.all([shop.putProduct({ stock: 1000 }), shop.putCustomer()]);
  const orders = Array.from({ length: 200 }, () => shop.order('short', { customerId, items: [{ sku, quantity: 2 }] }));
  await shop.client.setFaults([refuses('run payment'), refuses('compensate stock')]);
  await pLimit(16).map(orders, (order) => order.post());
  await shop.comesToRest();
  const { items: groups } = await shop.client.reportGroups();
  expect(groups).toMatchObject([{ step: 'stock', count: 200 }]);

  const stubborn = orders.slice(0, 3).map(({ id }) => id);
  await shop.client.setFaults(stubborn.map((sagaId) => ({ ...refuses('compensate stock'), sagaId })));
  const results = await decideAll(shop.client, await allReports(shop.client, { group: groups[0]?.group }), 'retry');

  expect(summaryOf(results)).toBe('197 resolved, 3 open');
  expect(await shop.product(sku)).toMatchObject({ stock: 1000 - 3 * 2 });
  await shop.comesToRest();
  const open = await allReports(shop.client, { state: 'open' });
  expect(open.map(({ sagaId }) => sagaId).sort()).toEqual(stubborn.sort());
});
