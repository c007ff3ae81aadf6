import { signal } from '@preact/signals';
import { allReports } from '../../client/bulk.ts';
import type { Report } from '../../client/client.ts';
import type { Live } from '../live.ts';
import { client } from '../session.ts';
import { type Decision, startJob } from './jobs.ts';

export interface Subject {
  /** Some reports, or the id of a group to take all its open ones. */
  readonly reports: readonly Report[] | string;
  onDecided?(): void;
}

/** The reports are read once. What the dialog counts is what is decided, whatever arrives meanwhile. */
interface Proposal extends Live<readonly Report[]> {
  readonly decision: Decision;
  readonly subject: Subject;
}

const NAME_ITEM = 'saga-console-name';
export const verbs: Record<Decision, string> = { retry: 'Retry', settle: 'Settle' };

export const proposal = signal<Proposal | undefined>(undefined);

export async function propose(decision: Decision, subject: Subject): Promise<void> {
  const { reports } = subject;
  const asked = { decision, subject };
  if (typeof reports !== 'string') {
    proposal.value = { ...asked, data: reports };
    return;
  }
  proposal.value = asked;
  const read = await allReports(client.value, { state: 'open', group: reports }).then(
    (data) => ({ data }),
    (error: unknown) => ({ error }),
  );
  if (proposal.value === asked) proposal.value = { ...asked, ...read };
}

export function withdraw(): void {
  proposal.value = undefined;
}

export function confirm({ by, note, trial }: Readonly<Record<string, string | undefined>>): void {
  // The second of two clicks finds the dialog closed.
  if (!proposal.value?.data?.length) return;
  const { decision, subject, data } = proposal.value;
  withdraw();
  if (by !== undefined) localStorage.setItem(NAME_ITEM, by);
  const split = trial ? 1 : data.length;
  void startJob({ decision, verdict: { by, note }, reports: data.slice(0, split), rest: data.slice(split) });
  subject.onDecided?.();
}

export function rememberedName(): string {
  return localStorage.getItem(NAME_ITEM) ?? '';
}
