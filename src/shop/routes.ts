import { z } from 'zod';
import { defineRoute, Id, Problem, type Route, type Store } from '../index.ts';
import { Customer, CustomerDetails, findCustomer, saveCustomer } from './customers.ts';
import { Delivery, findDelivery } from './deliveries.ts';
import { findProduct, Product, ProductDetails, saveProduct } from './inventory.ts';
import { findNotice, findOrder, Notice, Order } from './orders.ts';
import { findPayment, Payment } from './payments.ts';

const params = z.object({ id: Id });

function reader<T>(
  what: string,
  path: string,
  answer: z.ZodType<T>,
  find: (store: Store, id: string) => Promise<T | undefined>,
): Route {
  return defineRoute({
    name: `Get${what}`,
    summary: `Read one ${what.toLowerCase()}.`,
    method: 'GET',
    path,
    access: 'key',
    params,
    answer,
    async handle({ store, params: { id } }) {
      const body = await find(store, id);
      if (body === undefined) throw new Problem('not-found', `There is no ${what.toLowerCase()} for ${id}.`);
      return { body };
    },
  });
}

function writer<Details, T>(
  what: string,
  path: string,
  [body, answer]: [z.ZodType<Details>, z.ZodType<T>],
  save: (store: Store, id: string, details: Details) => Promise<T>,
): Route {
  return defineRoute({
    name: `Put${what}`,
    summary: `Create or change one ${what.toLowerCase()}.`,
    method: 'PUT',
    path,
    access: 'operator',
    params,
    body,
    answer,
    handle: async (request) => ({ body: await save(request.store, request.params.id, request.body) }),
  });
}

export const routes: readonly Route[] = [
  reader('Product', 'products/{id}', Product, findProduct),
  writer('Product', 'products/{id}', [ProductDetails, Product], saveProduct),
  reader('Customer', 'customers/{id}', Customer, findCustomer),
  writer('Customer', 'customers/{id}', [CustomerDetails, Customer], saveCustomer),
  reader('Order', 'orders/{id}', Order, findOrder),
  reader('Notice', 'orders/{id}/notice', Notice, findNotice),
  reader('Payment', 'payments/{id}', Payment, findPayment),
  reader('Delivery', 'deliveries/{id}', Delivery, findDelivery),
];
