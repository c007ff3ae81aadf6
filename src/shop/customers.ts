import { z } from 'zod';
import {
  type CompensationContext,
  defineService,
  type Refusal,
  refuse,
  type StepContext,
  type Store,
  type Transaction,
} from '../index.ts';

export const CustomerDetails = z.strictObject({
  name: z.string().trim().min(1).max(200),
  creditLimitCents: z.int().nonnegative(),
});

export const Customer = CustomerDetails.extend({ id: z.string(), creditUsedCents: z.int(), loyaltyPoints: z.int() });
export type Customer = z.output<typeof Customer>;

interface ForCustomer {
  readonly customerId: string;
}

const service = defineService('Customer', { container: 'customers' });
const CUSTOMER = 'customer';
const CENTS_PER_POINT = 100;

export function findCustomer(store: Store, id: string): Promise<Customer | undefined> {
  return service.read<Customer>(store, id, CUSTOMER);
}

export function saveCustomer(store: Store, id: string, details: z.output<typeof CustomerDetails>): Promise<Customer> {
  return service.update(store, id, async ({ read, write }) => {
    const customer = { id, creditUsedCents: 0, loyaltyPoints: 0, ...(await read<Customer>(CUSTOMER)), ...details };
    write(CUSTOMER, customer);
    return customer;
  });
}

export const reserveCredit = service.action(
  ({ input, results, transact }: StepContext<ForCustomer, { order: { totalCents: number } }>) =>
    transact(input.customerId, async ({ read, write }) => {
      const { totalCents } = results.order;
      const customer = await read<Customer>(CUSTOMER);
      if (!customer) return unknownCustomer();
      const availableCents = Math.max(0, customer.creditLimitCents - customer.creditUsedCents);
      if (totalCents > availableCents) {
        return refuse('over-credit-limit', 'The order is over your credit limit.', { totalCents, availableCents });
      }
      write(CUSTOMER, { ...customer, creditUsedCents: customer.creditUsedCents + totalCents });
      return { reservedCents: totalCents };
    }),
);

export const releaseCredit = service.action(
  ({ input, transact }: CompensationContext<ForCustomer, unknown, { reservedCents: number }>) =>
    transact(input.customerId, (transaction, { reservedCents }) => add(transaction, 'creditUsedCents', -reservedCents)),
);

export const awardPoints = service.action(
  ({ input, results, transact }: StepContext<ForCustomer, { payment: { amountCents: number } }>) =>
    transact(input.customerId, async (transaction) => {
      const points = Math.floor(results.payment.amountCents / CENTS_PER_POINT);
      return (await add(transaction, 'loyaltyPoints', points)) ?? { points };
    }),
);

export const revokePoints = service.action(
  ({ input, transact }: CompensationContext<ForCustomer, unknown, { points: number }>) =>
    transact(input.customerId, (transaction, { points }) => add(transaction, 'loyaltyPoints', -points)),
);

async function add(
  { read, write }: Transaction,
  field: 'creditUsedCents' | 'loyaltyPoints',
  amount: number,
): Promise<Refusal | undefined> {
  const customer = await read<Customer>(CUSTOMER);
  if (!customer) return unknownCustomer();
  write(CUSTOMER, { ...customer, [field]: customer[field] + amount });
  return undefined;
}

function unknownCustomer(): Refusal {
  return refuse('unknown-customer', 'We have no such customer.');
}
