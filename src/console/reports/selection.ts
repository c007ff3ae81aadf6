import { useState } from 'preact/hooks';
import type { Report } from '../../client/client.ts';

export interface Selection {
  /** Each as it was when it was ticked. It stays here when newer reports push it to another page. */
  readonly reports: readonly Report[];
  has(report: Report): boolean;
  set(reports: readonly Report[], isSelected: boolean): void;
  clear(): void;
}

export function useSelection(): Selection {
  const [selected, setSelected] = useState<ReadonlyMap<string, Report>>(new Map());
  return {
    reports: [...selected.values()],
    has: ({ id }) => selected.has(id),
    set(reports, isSelected) {
      const changed = new Map(selected);
      for (const report of reports) {
        if (isSelected) changed.set(report.id, report);
        else changed.delete(report.id);
      }
      setSelected(changed);
    },
    clear: () => setSelected(new Map()),
  };
}
