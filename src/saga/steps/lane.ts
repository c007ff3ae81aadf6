import type { Store } from '../../store/store.ts';

/**
 * Transactions on one partition take turns within a process. Racing instead, a thousand orders for one product would
 * make half a million failed writes.
 */
export interface Lane {
  /** When the last transaction went through, on the `performance` clock. */
  movedAt: number;
  last: Promise<void>;
}

const lanesByStore = new WeakMap<Store, Map<string, Lane>>();

export interface Place {
  readonly lane: Lane;
  readonly turn: Promise<void>;
  /** Lets the next one in, once those ahead have left too. */
  leave(): void;
}

export function joinLane(store: Store, key: string): Place {
  const lanes = lanesByStore.get(store) ?? new Map<string, Lane>();
  lanesByStore.set(store, lanes);
  const lane = lanes.get(key) ?? { movedAt: 0, last: Promise.resolve() };
  lanes.set(key, lane);

  const turn = lane.last;
  let leave = (): void => {};
  const left = new Promise<void>((resolve) => {
    leave = resolve;
  });
  const last = Promise.all([turn, left]).then(() => {
    if (lane.last === last) lanes.delete(key);
  });
  lane.last = last;
  return { lane, turn, leave };
}
