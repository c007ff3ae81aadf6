import { defineSaga, refuse, type SagaDefinition, type Step } from 'durable-sagas';
import { z } from 'zod';
import type { Suppliers } from './supplier.ts';

const Airport = z.string().regex(/^[A-Z]{3}$/, 'must be an airport code such as LIS');

const Trip = z.strictObject({ guest: z.string().min(1).max(200), from: Airport, via: Airport, to: Airport });
export type Trip = z.output<typeof Trip>;

export function defineHoliday(suppliers: Suppliers): SagaDefinition<Trip> {
  function booking(supplier: keyof Suppliers, itemOf: (trip: Trip) => string): Step<Trip, unknown, Promise<unknown>> {
    return {
      // Every attempt has the same key, so one that follows a lost reply books nothing more.
      async run({ input, idempotencyKey, signal }) {
        const item = itemOf(input);
        const answer = await suppliers[supplier].book({ item, guest: input.guest }, { idempotencyKey, signal });
        if (answer.status !== 'booked') return refuse(answer.status, `The ${item} is not available.`);
        return { reference: answer.reference };
      },
      // By the run's key and not by its reference: after a time-out there is no reference, and the booking may come yet.
      compensate: ({ runIdempotencyKey, signal }) =>
        suppliers[supplier].cancel({ idempotencyKey: runIdempotencyKey, signal }),
      // A room that can't be cancelled is no reason to keep the flights.
      holds: false,
    };
  }

  const firstLeg = booking('airline', ({ from, via }) => `flight ${from}-${via}`);
  const connection = booking('airline', ({ via, to }) => `flight ${via}-${to}`);
  const hotel = booking('hotel', ({ to }) => `room in ${to}`);
  const car = booking('rental', ({ to }) => `car in ${to}`);

  // A step for each leg: a refusal promises that its step left nothing behind, so no step may book two.
  const flights = defineSaga('flights', { input: Trip }).step('first-leg', firstLeg).step('connection', connection);

  return defineSaga('holiday', { input: Trip }).saga('flights', flights).parallel({ hotel, car });
}
