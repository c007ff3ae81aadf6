import { z } from 'zod';
import type { Store } from '../../store/store.ts';
import { cursorOf, keyIn, type List, newestFirst, type PageRequest, rangeOf } from '../paging.ts';
import { Time } from '../status.ts';
import { Report } from './report.ts';
import { reportsIn, type Shelved } from './shelf.ts';

export interface ReportFilter {
  readonly state?: Report['state'] | undefined;
  /** Without a state, a group's open reports. */
  readonly group?: string | undefined;
  readonly sagaId?: string | undefined;
}

export const ReportGroup = Report.pick({ group: true, kind: true, sagaName: true, step: true, error: true }).extend({
  count: z.int(),
  oldestAt: Time,
});
export type ReportGroup = z.output<typeof ReportGroup>;

export async function listReports(store: Store, filter: ReportFilter, page: PageRequest): Promise<List<Report>> {
  const { state, group, sagaId } = filter;
  const scan = async (index: string, scope: string[]): Promise<List<Report>> => {
    const { items, next } = await newestFirst<Shelved>(reportsIn(store), rangeOf(index, scope), page);
    return { items: items.map(({ report }) => report), next };
  };
  if (sagaId) {
    // A saga has few reports, so the other filters need no index here.
    const { items, next } = await scan('saga', [sagaId]);
    const matches = (report: Report): boolean =>
      report.state === (state ?? report.state) && report.group === (group ?? report.group);
    return { items: items.filter(matches), next };
  }
  if (group) return scan('group', [state ?? 'open', group]);
  return state ? scan('state', [state]) : scan('all', []);
}

/** Hops from each group's oldest report to the next group's, so the cost is that of the groups, not of their reports. */
export async function listGroups(store: Store, state: Report['state'], page: PageRequest): Promise<List<ReportGroup>> {
  const container = reportsIn(store);
  const all = rangeOf('group', [state]);
  const oldest: Report[] = [];
  let above = keyIn(all, page.cursor) ?? all.above;
  let next: string | null = null;
  while (next === null) {
    const [found] = await container.scan<Shelved>({ ...all, above }, { limit: 1 });
    if (!found) break;
    if (oldest.length === page.limit) next = cursorOf(above);
    else oldest.push(found.value.report);
    above = rangeOf('group', [state, found.value.report.group]).below;
  }
  const groupOf = async ({ group, kind, sagaName, step, error, openedAt }: Report): Promise<ReportGroup> => {
    const count = await container.count(rangeOf('group', [state, group]));
    return { group, kind, sagaName, step, error, count, oldestAt: openedAt };
  };
  return { items: await Promise.all(oldest.map(groupOf)), next };
}
