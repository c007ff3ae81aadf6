import type { Report } from '../../client/client.ts';
import { listed } from '../words.ts';
import type { Decision } from './jobs.ts';

/** What a decision will do, with each different consequence said once. */
export function consequencesOf(decision: Decision, reports: readonly Report[]): string[] {
  return [...new Set(reports.flatMap(decision === 'retry' ? ofRetrying : ofSettling))];
}

function ofRetrying({ kind, step, message, held }: Report): string[] {
  const again = 'with a fresh budget of attempts. If those fail too, the report opens again.';
  switch (kind) {
    case 'message':
      return [
        `The message is put back, unchanged, on the queue ${message?.queue}. If it fails again, that is a new report.`,
      ];
    case 'run':
      return [`The step ${step} is run again, ${again}`, 'Once it is done, the saga goes forward.'];
    case 'compensation':
      return [`The compensation of ${step} is run again, ${again}`, ...released('Once it succeeds', held)];
  }
}

function ofSettling({ kind, step, error, held }: Report): string[] {
  switch (kind) {
    case 'message':
      return ['The message is never handled. It stays on record in its report.'];
    case 'compensation':
      return [
        `The compensation of ${step} is not run. You record that it has been done by hand, and that is final.`,
        ...released('Straight away', held),
      ];
    case 'run': {
      const later = held.length > 0 ? ` Nor are ${listed(held)} run: they are yours to do too.` : '';
      const completes = `ends as completed, and nothing is compensated.${later}`;
      // Only a step that is gone can be owed before the pivot.
      const ending =
        error.code === 'step-gone'
          ? ['Before its pivot, the saga turns back and compensates what it did.', `Past its pivot, it ${completes}`]
          : [`The saga is past its pivot, so it ${completes}`];
      return [
        `The step ${step} is not run. You record that it has been seen to by hand, and that is final.`,
        ...ending,
      ];
    }
  }
}

function released(when: string, held: readonly string[]): string[] {
  return held.length > 0 ? [`${when}, the steps that it holds are compensated: ${listed(held)}.`] : [];
}
