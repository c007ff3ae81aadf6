export { type Exploration, exploreFaults } from './explore.ts';
export { SagaFailure } from './failure.ts';
export type { Fault } from './faults/fault.ts';
export type { ExploreOptions, Invariant, RunOptions, SagaRun } from './options.ts';
export { runSaga } from './run-saga.ts';
