import { LIBRARY_ACTIVITY } from '../names.ts';
import type { Move } from '../progress/moves.ts';

/*
 * A saga advances in turns. A driver (the orchestrator, or the chain of events in choreography) only passes a baton
 * from one turn to the next and waits when it is told to. All saga logic runs inside the turns, so a release can change
 * it without breaking the replay of sagas that are running.
 *
 * Users' data travels as JSON text, because the engine rewrites some values in the objects that it carries.
 */

/** A saga's document as pages of JSON text, so that a turn sends back only those that changed. */
export type Pages = Readonly<Record<string, string>>;

export interface Assignment {
  readonly activity: string;
  /** With none, the turn only looks at the document. */
  readonly moves: readonly Move[];
}

export interface Next {
  /** Null: until woken. */
  readonly afterMs: number | null;
  readonly assignments: readonly Assignment[];
}

export interface Baton {
  readonly id: string;
  readonly run: number;
  /** The document as it was last saved: what the run goes by, and reports from, while the store is down. */
  readonly copy: Pages;
  readonly revision: number;
  /** Present while the store is down: the facts that it has yet to hear. */
  readonly unsaved?: readonly string[] | undefined;
  /** Null once the run is over. */
  readonly next: Next | null;
}

export interface Task extends Assignment, Pick<Baton, 'id' | 'run' | 'revision' | 'unsaved'> {
  /** Only while the store is down. */
  readonly copy?: Pages | undefined;
}

export type Reply =
  | { readonly revision: number; readonly changed: Pages; readonly next: Next | null }
  /** Without a copy to go by, a turn can't say what comes next. */
  | { readonly unsaved: readonly string[]; readonly next?: Next | null };

export const LOOK: Next = { afterMs: 0, assignments: [{ activity: LIBRARY_ACTIVITY, moves: [] }] };

export function tasksOf({ id, run, revision, unsaved, copy }: Baton, { assignments }: Next): Task[] {
  return assignments.map((assignment) => ({ ...assignment, id, run, revision, ...(unsaved && { unsaved, copy }) }));
}

/** The baton after a round of turns, which ran in parallel if there are several. */
export function pass(baton: Baton, replies: readonly Reply[]): Baton {
  const { id, run } = baton;
  const online = replies.filter((reply) => 'revision' in reply);
  const offline = replies.filter((reply) => 'unsaved' in reply);
  // Whoever wrote last saw what all the others did.
  const latest = online.toSorted((a, b) => b.revision - a.revision)[0];
  const saved = { id, run, copy: { ...baton.copy, ...latest?.changed }, revision: latest?.revision ?? baton.revision };
  if (latest && offline.length === 0) return { ...saved, next: latest.next };

  const unsaved = [...new Set(offline.flatMap((reply) => reply.unsaved))];
  return { ...saved, unsaved, next: (replies.length === 1 && offline[0]?.next) || LOOK };
}
