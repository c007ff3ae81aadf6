import { z } from 'zod';
import { defineSaga, type SagaDefinition } from '../../src/index.ts';

/** A saga of so many steps, each with the longest name and a small result. */
export function chainOf(name: string, steps: number): SagaDefinition {
  return Array.from({ length: steps }, (_, index) => `step-${index}-`.padEnd(48, 'x')).reduce(
    (saga, step) => saga.step(step, { run: () => ({ step }), compensate: () => {} }),
    defineSaga(name, { input: z.unknown() }),
  );
}
