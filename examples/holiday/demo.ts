import { type Fault, runSaga } from 'durable-sagas/testing';
import { fakeSuppliers } from './fake-suppliers.ts';
import { defineHoliday } from './holiday.ts';

const input = { guest: 'Ada', from: 'EDI', via: 'LIS', to: 'FNC' };

async function show(
  title: string,
  { faults = [], carsSoldOut = false }: { faults?: Fault[]; carsSoldOut?: boolean },
): Promise<void> {
  const suppliers = fakeSuppliers();
  if (carsSoldOut) suppliers.rental.soldOut.add('car in FNC');
  const { status, timeline } = await runSaga(defineHoliday(suppliers), { input, faults });
  const booked = Object.values(suppliers).flatMap((supplier) => supplier.booked);
  console.log(`${title}\n\n${timeline}\n\nIt ends ${status.state}. Booked: ${booked.join(', ') || 'nothing'}.\n`);
}

await show('The airline books the connection, but its reply is lost.', {
  faults: [{ step: 'connection', action: 'run', fault: 'lose-reply', times: 1 }],
});

await show('There is no car left.', { carsSoldOut: true });

await show('The hotel times out, the guest cancels, and then the booking reaches the hotel.', {
  faults: [
    { step: 'hotel', action: 'run', fault: 'late', times: 1 },
    { step: 'car', action: 'run', fault: 'cancel' },
  ],
});
