import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { allReports } from '../../client/bulk.ts';
import type { Report } from '../../client/client.ts';
import type { Live } from '../live.ts';
import { client } from '../session.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { Trouble } from '../ui/states.tsx';
import { counted } from '../words.ts';
import { consequencesOf } from './consequences.ts';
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

const proposal = signal<Proposal | undefined>(undefined);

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

function close(): void {
  proposal.value = undefined;
}

function confirm({ by, note, trial }: Readonly<Record<string, string | undefined>>): void {
  // The second of two clicks finds the dialog closed.
  if (!proposal.value?.data?.length) return;
  const { decision, subject, data } = proposal.value;
  close();
  if (by !== undefined) localStorage.setItem(NAME_ITEM, by);
  const split = trial ? 1 : data.length;
  void startJob({ decision, verdict: { by, note }, reports: data.slice(0, split), rest: data.slice(split) });
  subject.onDecided?.();
}

export function DecisionDialog({ signedIn }: { signedIn: string | undefined }): VNode | null {
  if (!proposal.value) return null;
  const { decision, data: reports, error } = proposal.value;
  const title = `${verbs[decision]} ${reports ? counted(reports.length, 'report') : 'the group'}`;
  const isSettling = decision === 'settle';
  return (
    <Dialog title={title} onClose={close}>
      <Form class="stack" onSubmit={confirm}>
        <Trouble error={error} title="Nothing can be decided now." />
        <ul class="consequences" aria-live="polite">
          {!reports && error === undefined && <li>Reading the group's reports…</li>}
          {reports?.length === 0 && <li>None of them is open any more.</li>}
          {consequencesOf(decision, reports ?? []).map((consequence) => (
            <li key={consequence}>{consequence}</li>
          ))}
        </ul>
        <label>
          {isSettling ? 'Note: what was done by hand' : 'Note (optional)'}
          <input name="note" required={isSettling} pattern=".*\S.*" maxLength={1000} autocomplete="off" />
        </label>
        <Decider signedIn={signedIn} />
        <div class="row end">
          <button type="button" onClick={close}>
            Back
          </button>
          {!isSettling && reports && reports.length > 1 && (
            <button type="submit" name="trial" value="yes">
              Try one first
            </button>
          )}
          <button type="submit" class="primary" disabled={!reports?.length}>
            {title}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}

function Decider({ signedIn }: { signedIn: string | undefined }): VNode {
  if (signedIn) {
    return (
      <p class="muted">
        Recorded under your sign-in, <bdi>{signedIn}</bdi>.
      </p>
    );
  }
  return (
    <label>
      Your name (recorded as unverified)
      <input
        name="by"
        required
        maxLength={200}
        autocomplete="name"
        defaultValue={localStorage.getItem(NAME_ITEM) ?? ''}
      />
    </label>
  );
}
