// Never run: types.test.ts has the compiler check it.
import * as v from 'valibot';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';
import { type Cause, defineSaga, defineService, isRefusal, refuse, type StepContext } from '../../src/index.ts';

const input = z.object({ guest: z.string(), nights: z.number().default(1) });
const hotels = defineService('Hotel', { container: 'hotels' });

const billing = defineSaga('billing', { input: v.object({ cents: v.number() }) }).step('charge', {
  run: ({ input }) => ({ charged: input.cents }),
});

defineSaga('trip', { input })
  .step('quote', {
    run: async ({ input, results }) => {
      expectTypeOf(input).toEqualTypeOf<{ guest: string; nights: number }>();
      // @ts-expect-error A step can't read a later one.
      results.hotel;
      return input.nights > 9 ? refuse('too-long') : { cents: 100, at: new Date() };
    },
    compensate: ({ result, cause }) => {
      expectTypeOf(result).toEqualTypeOf<{ cents: number; at: string } | undefined>();
      expectTypeOf(cause).toEqualTypeOf<Cause>();
    },
  })
  .parallel({
    hotel: {
      service: hotels,
      run: ({ results, transact }) => {
        // @ts-expect-error A branch can't read its sibling.
        results.car;
        // @ts-expect-error Results are read-only.
        results.quote = { cents: 0, at: '' };
        return transact('rooms', async () => (results.quote.cents > 0 ? { room: 12 } : refuse('free')));
      },
      compensate: ({ input }) => expectTypeOf(input.guest).toEqualTypeOf<string>(),
    },
    car: {
      run: async () => 'a car',
      compensate: ({ result }) => expectTypeOf(result).toEqualTypeOf<string | undefined>(),
    },
  })
  .saga('billing', billing, ({ results }) => ({ cents: results.quote.cents }))
  .waitFor('approval', { event: z.object({ by: z.string() }), timeout: '3d' })
  .remote('ticket', { queue: 'tickets', compensate: true, result: z.object({ code: z.string() }) })
  .pivot()
  .step('confirm', {
    run: async ({ results, transact }) => {
      expectTypeOf(results.hotel).toEqualTypeOf<{ room: number }>();
      expectTypeOf(results.car).toEqualTypeOf<string>();
      expectTypeOf(results.billing.charge).toEqualTypeOf<{ charged: number }>();
      expectTypeOf(results.approval).toEqualTypeOf<{ by: string }>();
      expectTypeOf(results.ticket).toEqualTypeOf<{ code: string }>();
      const answer = await transact('p', () => ({ n: 1 }));
      // @ts-expect-error A transaction may have been barred.
      answer.n;
      return isRefusal(answer) ? answer : answer.n;
    },
  });

const trip = defineSaga('trip', { input });

// @ts-expect-error A nested saga needs its input made, unless the outer one's will do.
trip.saga('billing', billing);
// @ts-expect-error What is made must be its input.
trip.saga('billing', billing, () => ({ cents: 'many' }));
// @ts-expect-error A step written for results that don't exist yet.
trip.step('early', { run: ({ results }: { results: { quote: number } }) => results.quote });
// @ts-expect-error A duration has a unit.
trip.step('slow', { run: () => {}, retry: { timeout: '30' } });

const book = hotels.action(({ input, transact }: StepContext<{ guest: string }>) =>
  transact(input.guest, () => ({ room: 12 })),
);

trip.parallel({
  hotel: {
    run: book,
    compensate: ({ result, transact }) => {
      expectTypeOf(result).toEqualTypeOf<{ room: number } | undefined>();
      return transact('rooms', (_, recorded) => expectTypeOf(recorded).toEqualTypeOf<{ room: number }>());
    },
  },
});

trip.step('hotel', {
  service: hotels,
  run: ({ input, transact }) => transact(input.guest, () => ({ room: 12 })),
  compensate: ({ result }) => expectTypeOf(result).toEqualTypeOf<{ room: number } | undefined>(),
});
