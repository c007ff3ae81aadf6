import type { Catalog } from './definition/catalog.ts';
import { containers } from './names.ts';

/** What an app needs to exist in Azure. Its identity can't create any of it. */
export interface Resources {
  readonly containers: readonly string[];
  readonly queues: readonly string[];
}

export function resourcesOf(catalog: Catalog, consumed: Iterable<string>): Resources {
  const owned = catalog.services.flatMap(({ container }) => container ?? []);
  const published = catalog.sagas.flatMap(({ plan }) => plan.publishTo ?? []);
  return {
    containers: [...new Set([...Object.values(containers), ...owned])],
    queues: [...new Set([...consumed, ...catalog.commandQueues, ...published])],
  };
}
