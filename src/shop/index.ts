import type { SagaApp } from '../index.ts';
import { participant } from './deliveries.ts';
import { recordNotice } from './orders.ts';
import { routes } from './routes.ts';
import { OUTCOMES_QUEUE, order, orderChoreographed, orderRemote } from './sagas.ts';
import { seed } from './seed.ts';

export const shop = {
  sagas: [order, orderRemote, orderChoreographed],
  listeners: { [OUTCOMES_QUEUE]: recordNotice },
  participants: [participant],
  routes,
  seed,
} satisfies SagaApp;
