import { defineSaga } from 'durable-sagas';
import { BookingRequest, holdSeats, issueTicket, releaseSeats, voidTicket } from './box-office.ts';

export const booking = defineSaga('booking', { input: BookingRequest })
  .step('seats', { run: holdSeats, compensate: releaseSeats })
  .step('ticket', { run: issueTicket, compensate: voidTicket });
