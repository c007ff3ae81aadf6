import type { Store } from '../index.ts';
import { findCustomer, saveCustomer } from './customers.ts';
import { findProduct, saveProduct } from './inventory.ts';

const products = {
  mug: { name: 'Mug', priceCents: 1200, stock: 1000 },
  teapot: { name: 'Teapot', priceCents: 4500, stock: 100 },
  kettle: { name: 'Kettle', priceCents: 8900, stock: 2 },
};

const customers = {
  'c-1': { name: 'Sample customer', creditLimitCents: 5_000_000 },
  'c-2': { name: 'Sample customer with little credit', creditLimitCents: 5000 },
};

/** Adds only what is missing, so a restart puts no stock back. */
export async function seed(store: Store): Promise<void> {
  for (const [sku, product] of Object.entries(products)) {
    if (!(await findProduct(store, sku))) await saveProduct(store, sku, product);
  }
  for (const [id, customer] of Object.entries(customers)) {
    if (!(await findCustomer(store, id))) await saveCustomer(store, id, customer);
  }
}
