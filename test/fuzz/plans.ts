import fc from 'fast-check';
import { z } from 'zod';
import { defineSaga, type SagaBuilder, type SagaDefinition } from '../../src/index.ts';

const nothing = (): void => {};

const call = fc.record({ compensable: fc.boolean(), holds: fc.boolean() });
const stage = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({ kind: fc.constant('calls'), calls: fc.array(call, { minLength: 1, maxLength: 3 }) }),
  },
  fc.record({ kind: fc.constant('remote'), call }),
  fc.record({ kind: fc.constant('event') }),
);

/** The shape of a saga, as data that reads well in a counterexample. */
export const shapes = fc.record({
  stages: fc.array(stage, { minLength: 1, maxLength: 5 }),
  pivotAt: fc.nat(6),
  attempts: fc.integer({ min: 1, max: 3 }),
  options: fc.record({ grouped: fc.boolean(), deadline: fc.constant('20s') }, { requiredKeys: [] }),
});

export type Shape = typeof shapes extends fc.Arbitrary<infer Value> ? Value : never;

export function definitionOf({ stages, pivotAt, attempts, options }: Shape): SagaDefinition {
  const retry = { attempts };
  const empty = defineSaga('generated', { input: z.null(), retry, compensationRetry: retry, ...options });
  return stages.reduce<SagaBuilder<null, null>>((before, stage, index) => {
    const saga = index === pivotAt ? before.pivot() : before;
    const name = `step-${index}`;
    if (stage.kind === 'event') return saga.waitFor(name, { event: z.unknown(), timeout: '1d' });
    if (stage.kind === 'remote') {
      const { compensable, holds } = stage.call;
      return saga.remote(name, { queue: 'commands', compensate: compensable && index < pivotAt, holds });
    }
    const branches = stage.calls.map(({ compensable, holds }, branch) => [
      `${name}-${branch}`,
      { run: nothing, compensate: compensable && index < pivotAt ? nothing : undefined, holds },
    ]);
    return saga.parallel(Object.fromEntries(branches));
  }, empty);
}
