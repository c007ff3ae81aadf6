import type { Store } from '../../src/index.ts';
import { saveProduct } from '../../src/shop/inventory.ts';
import type { Item } from '../../src/shop/order-request.ts';

export const STOCK = 1000;

/** One each of so many different products. */
export function itemsInStock(store: Store, count: number): Promise<Item[]> {
  return Promise.all(
    Array.from({ length: count }, async (_, index) => {
      const { sku } = await saveProduct(store, `product-${index}`, { name: 'Pin', priceCents: 1, stock: STOCK });
      return { sku, quantity: 1 };
    }),
  );
}
