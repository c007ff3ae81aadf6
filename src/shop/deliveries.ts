import { z } from 'zod';
import { type CompensationContext, defineService, type Participant, type StepContext, type Store } from '../index.ts';

export const Delivery = z.object({ id: z.string(), address: z.string(), status: z.enum(['dispatched', 'cancelled']) });
export type Delivery = z.output<typeof Delivery>;

const service = defineService('Delivery', { container: 'deliveries' });
const DELIVERY = 'delivery';

export function findDelivery(store: Store, id: string): Promise<Delivery | undefined> {
  return service.read<Delivery>(store, id, DELIVERY);
}

export const dispatch = service.action(({ sagaId, input, transact }: StepContext<{ address: string }>) =>
  transact(sagaId, ({ write }) =>
    write(DELIVERY, { id: sagaId, address: input.address, status: 'dispatched' } satisfies Delivery),
  ),
);

export const cancel = service.action(({ sagaId, transact }: CompensationContext) =>
  transact(sagaId, async ({ read, write }) =>
    write(DELIVERY, { ...(await read<Delivery>(DELIVERY)), status: 'cancelled' }),
  ),
);

/** The same service behind the broker. */
export const participant: Participant = {
  queue: 'delivery-commands',
  steps: { delivery: { run: dispatch, compensate: cancel } },
};
