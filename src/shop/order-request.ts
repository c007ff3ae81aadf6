import { z } from 'zod';
import { Id } from '../index.ts';

const Item = z.strictObject({ sku: Id, quantity: z.int().min(1).max(1_000_000) });
export type Item = z.output<typeof Item>;

/** Prices come from the products, never from the caller. */
export const OrderRequest = z
  .strictObject({
    customerId: Id,
    items: z.array(Item).min(1).max(500),
    address: z.string().trim().min(1).max(1000),
  })
  .meta({ examples: [{ customerId: 'c-1', items: [{ sku: 'mug', quantity: 2 }], address: '1 Harbour Road' }] });
export type OrderRequest = z.output<typeof OrderRequest>;
