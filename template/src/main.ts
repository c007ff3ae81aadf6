import { type Resources, registerSagas } from 'durable-sagas';
import { booking } from './booking.ts';

/** The containers and queues that the app needs in Azure, which infra/resources.json lists. */
export const resources: Resources = registerSagas({ sagas: [booking] });
