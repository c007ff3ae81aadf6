// The function app. Clients of the real suppliers' APIs would take the place of the fakes.
import { registerSagas } from 'durable-sagas';
import { fakeSuppliers } from './fake-suppliers.ts';
import { defineHoliday } from './holiday.ts';

registerSagas({ sagas: [defineHoliday(fakeSuppliers())] });
