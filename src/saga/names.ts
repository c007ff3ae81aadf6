/** The containers and queues that the library itself uses. */
export const containers = { sagas: 'sagas', reports: 'reports' } as const;

export const queues = { reports: 'exception-reports', replies: 'saga-replies' } as const;

/** Runs the steps that belong to no service, and whatever a saga does between steps. */
export const LIBRARY_ACTIVITY = 'SagaActivity';

export const ID_PATTERN = /^[A-Za-z0-9][A-Za-z0-9_-]{0,127}$/;

/** Where a service hears the events of choreographed sagas. */
export function eventQueueOf(activity: string): string {
  return `${activity === LIBRARY_ACTIVITY ? 'saga' : activity.toLowerCase()}-events`;
}

/** A saga's first run has the saga's own id, so the portal finds it. No saga's id has a dot. */
export function instanceIdOf({ id, run }: { readonly id: string; readonly run: number }): string {
  return run === 1 ? id : `${id}.${run}`;
}
