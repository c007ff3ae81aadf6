import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { openCosmosStore } from '../../src/store/cosmos.ts';
import { createMemoryStore } from '../../src/store/memory.ts';
import { openSqliteStore } from '../../src/store/sqlite.ts';
import type { Container, Store } from '../../src/store/store.ts';
import { type CosmosStandIn, startCosmos } from '../support/cosmos.ts';
import { useDatabaseFile } from './local.ts';

export interface Subject {
  store: Store;
  /** Empty at the start of each test. */
  container: Container;
}

function useStore(open: () => Store): Subject {
  const subject = {} as Subject;
  beforeEach(() => {
    subject.store = open();
    subject.container = subject.store.container('things');
    return () => subject.store.close();
  });
  return subject;
}

export function useCosmos(): Subject & { cosmos: CosmosStandIn } {
  const subject: Subject & { cosmos: CosmosStandIn } = Object.assign(
    useStore(() => openCosmosStore({ database: randomUUID(), connectionString: subject.cosmos.connectionString })),
    {} as { cosmos: CosmosStandIn },
  );
  beforeAll(async () => {
    subject.cosmos = await startCosmos();
  });
  beforeEach(() => {
    subject.cosmos.setDown(false);
    subject.cosmos.inject();
    subject.cosmos.resetCounts();
  });
  afterAll(() => subject.cosmos.close());
  return subject;
}

/** Every implementation that has to keep the contract. Call `use` inside a `describe`. */
export const stores: { name: string; use(): Subject }[] = [
  { name: 'memory', use: () => useStore(createMemoryStore) },
  {
    name: 'SQLite',
    use() {
      const local = useDatabaseFile();
      return useStore(() => openSqliteStore(local.file));
    },
  },
  { name: 'Cosmos DB', use: useCosmos },
  {
    name: 'Cosmos DB with faults',
    use() {
      const subject = useCosmos();
      beforeEach(() =>
        subject.cosmos.inject(
          { fault: 503, kinds: ['metadata'] },
          { fault: 429, times: 2, kinds: ['create', 'batch', 'query'] },
          { fault: 449, kinds: ['create', 'batch'] },
          { fault: 449, kinds: ['replace'] },
          { fault: 503, kinds: ['read'] },
          { fault: 503, kinds: ['query'] },
        ),
      );
      return subject;
    },
  },
];
