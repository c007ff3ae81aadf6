import type { Container, Store, Stored } from '../../store/store.ts';
import { containers } from '../names.ts';
import { keyOf } from '../paging.ts';
import { Watchers } from '../watch.ts';
import type { Report, ReportDetail } from './report.ts';

/** A document of the `reports` container. */
export interface Shelved {
  readonly report: Report;
  /** Of the report in its saga's document. An older one never replaces a newer. */
  readonly version: number;
  /** The queue was down when the report was opened, so the sweep has yet to send it. */
  readonly unsent?: boolean | undefined;
}

export const reportWatchers = new Watchers<ReportDetail>();

export function reportsIn(store: Store): Container {
  return store.container(containers.reports);
}

export function loadReport(store: Store, id: string): Promise<Stored<Shelved> | undefined> {
  return reportsIn(store).read<Shelved>(id, id);
}

/** Stores a report unless a later version is there. */
export async function shelve(store: Store, shelved: Shelved): Promise<void> {
  for (;;) {
    const stored = await loadReport(store, shelved.report.id);
    const isNews = !stored || stored.value.version < shelved.version;
    const addsUnsent =
      shelved.unsent && stored?.value.report.state === 'open' && stored.value.version === shelved.version;
    if (!(isNews || addsUnsent) || (await saveReport(store, shelved, stored?.etag))) return;
  }
}

export async function saveReport(store: Store, shelved: Shelved, etag: string | undefined): Promise<boolean> {
  const { id, state, group, sagaId, openedAt } = shelved.report;
  const key = (...scope: string[]): string => keyOf(scope, Date.parse(openedAt), id);
  const keys = {
    all: key(),
    state: key(state),
    group: key(state, group),
    ...(sagaId !== null && { saga: key(sagaId) }),
    ...(shelved.unsent && { unsent: key() }),
  };
  const saved = await reportsIn(store).commit(id, [{ id, value: shelved, etag, keys }]);
  if (saved) reportWatchers.tell(id);
  return saved;
}
