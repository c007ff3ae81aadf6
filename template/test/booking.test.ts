import { exploreFaults, runSaga } from 'durable-sagas/testing';
import { expect, test } from 'vitest';
import { booking } from '../src/booking.ts';
import { findTicket, seatsHeld } from '../src/box-office.ts';

test('whatever fails, seats are held exactly when there is a valid ticket', async () => {
  await exploreFaults(booking, {
    input: { show: 'hamlet', seats: 2 },
    async invariant({ status, store }) {
      const booked = status.state === 'completed';
      expect(await seatsHeld(store, 'hamlet')).toBe(booked ? 2 : 0);
      expect((await findTicket(store, status.id))?.valid ?? false).toBe(booked);
    },
  });
}, 60_000);

test('more seats than are left are refused', async () => {
  const { status } = await runSaga(booking, { input: { show: 'hamlet', seats: 101 } });
  expect(status).toMatchObject({ state: 'compensated', cause: { code: 'sold-out', details: { left: 100 } } });
});
