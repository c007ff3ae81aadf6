import type { VNode } from 'preact';
import type { Report } from '../../client/client.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { Trouble } from '../ui/states.tsx';
import { counted, listed } from '../words.ts';
import { consequencesOf } from './consequences.ts';
import { confirm, proposal, rememberedName, verbs, withdraw } from './proposal.ts';

const NAMED_SAGAS = 3;

export function DecisionDialog({ signedIn }: { signedIn: string | undefined }): VNode | null {
  if (!proposal.value) return null;
  const { decision, data: reports, error } = proposal.value;
  const title = `${verbs[decision]} ${reports ? counted(reports.length, 'report') : 'the group'}`;
  const isSettling = decision === 'settle';
  return (
    <Dialog title={title} onClose={withdraw}>
      <Form class="stack" onSubmit={confirm}>
        <Trouble error={error} title="Nothing can be decided now." />
        <p class="muted">{sagasOf(reports ?? [])}</p>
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
          <button type="button" onClick={withdraw}>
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

function sagasOf(reports: readonly Report[]): string {
  const ids = [...new Set(reports.flatMap(({ sagaId }) => sagaId ?? []))];
  const others = ids.length - NAMED_SAGAS;
  return listed([...ids.slice(0, NAMED_SAGAS), ...(others > 0 ? [counted(others, 'other saga')] : [])]);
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
      <input name="by" required maxLength={200} autocomplete="name" defaultValue={rememberedName()} />
    </label>
  );
}
