import type { Saga } from '../progress/saga.ts';
import type { Pages } from './baton.ts';

/** The timeline and earlier decisions stay behind: they are long, and nothing depends on them. */
export function pagesOf(saga: Saga): Pages {
  const { id, plan, input, startedAt, trace, run } = saga;
  return { fixed: JSON.stringify({ id, plan, input, startedAt, trace, run }), ...changingPagesOf(saga) };
}

export function changingPagesOf({ cause, resultBytes, announced, steps }: Saga): Pages {
  const pages: Record<string, string> = { head: JSON.stringify({ cause, resultBytes, announced }) };
  for (const [index, progress] of steps.entries()) {
    const { report } = progress;
    const carried = report ? { ...progress, report: { ...report, decisions: report.decisions.slice(-1) } } : progress;
    pages[`step${index}`] = JSON.stringify(carried);
  }
  return pages;
}

export function changedPages(before: Pages, saga: Saga): Pages {
  return Object.fromEntries(Object.entries(changingPagesOf(saga)).filter(([key, page]) => page !== before[key]));
}

export function sagaFrom(pages: Pages): Saga | undefined {
  if (!pages.fixed) return undefined;
  const read = <T>(key: string): T => JSON.parse(pages[key] ?? 'null');
  const fixed = read<Saga>('fixed');
  return {
    ...fixed,
    ...read<Partial<Saga>>('head'),
    steps: fixed.plan.steps.map((_, index) => read(`step${index}`)),
    timeline: [],
  };
}
