import { isDeepStrictEqual } from 'node:util';
import type { Stored } from '../../store/store.ts';
import { announce } from '../announce.ts';
import { loadSaga, updateSaga } from '../documents.ts';
import { applyAll } from '../progress/apply.ts';
import type { RunFact } from '../progress/facts.ts';
import { isOverdue, type Move, mustAnnounce, nextMoves } from '../progress/moves.ts';
import type { Saga } from '../progress/saga.ts';
import { fileReports, fileReportsOffline } from '../reports/filing.ts';
import type { Runtime } from '../runtime.ts';
import { canGroup, directionOf, factOf, makeGroupedMoves, makeMoves } from '../steps/make-moves.ts';
import { clip, messageOf } from '../text.ts';
import type { Reply, Task } from './baton.ts';
import { changedPages, changingPagesOf, sagaFrom } from './copy.ts';
import { LOOK_AGAIN, nextOf } from './next.ts';

/** Thrown when the document names another run, or none: this one stops without doing anything more. */
class Superseded extends Error {}

/**
 * One turn of a saga: read its document, make the assigned moves, write what happened, and say what comes next.
 *
 * No step is called until the document knows all that came before. So when the store is down attempts fail without
 * effect, their count travels with the baton, and a compensation that runs out of them still reaches the queue.
 */
export async function takeTurn(runtime: Runtime, task: Task): Promise<Reply> {
  const turn = new Turn(runtime, task);
  try {
    return await turn.online();
  } catch (error) {
    if (error instanceof Superseded) return { revision: Number.MAX_SAFE_INTEGER, changed: {}, next: null };
    runtime.log.warn(`id=${task.id} The saga's document is out of reach: ${messageOf(error)}`);
    return turn.offline(`The saga's document is out of reach: ${clip(messageOf(error), 200)}`);
  }
}

class Turn {
  readonly #runtime: Runtime;
  readonly #task: Task;
  #unsaved: RunFact[];
  #unmade: readonly Move[];

  constructor(runtime: Runtime, task: Task) {
    this.#runtime = runtime;
    this.#task = task;
    this.#unsaved = (task.unsaved ?? []).map((text) => JSON.parse(text));
    this.#unmade = task.moves;
  }

  async online(): Promise<Reply> {
    const runtime = this.#runtime;
    let stored = await this.#load();
    const known = stored.value.revision === this.#task.revision ? changingPagesOf(stored.value) : {};

    if (isOverdue(stored.value, runtime.now())) this.#unsaved.push({ type: 'deadline-passed', at: runtime.now() });
    if (this.#unsaved.length > 0) {
      // Reports that only reached the queue are filed again below, from the document this time.
      const facts = this.#unsaved.filter(({ type }) => type !== 'filed');
      stored = await this.#checkpoint(stored, facts);
    }
    let moves = this.#stillDue(stored.value);
    if (canGroup(stored.value, moves) && directionOf(stored.value) === 'forward') {
      this.#unsaved.push({ type: 'group-began', at: runtime.now() });
      stored = await this.#checkpoint(stored);
      moves = this.#stillDue(stored.value);
    }

    this.#unsaved = await (canGroup(stored.value, moves) ? makeGroupedMoves : makeMoves)(runtime, stored.value, moves);
    this.#unmade = [];
    let saga = await this.#save(stored);

    for (const chore of [fileReports, announceEnd]) {
      this.#unsaved = await chore(runtime, saga);
      if (this.#unsaved.length > 0) saga = await this.#save(await this.#load());
    }
    return { revision: saga.revision, changed: changedPages(known, saga), next: nextOf(saga, runtime.now()) };
  }

  async offline(message: string): Promise<Reply> {
    const now = this.#runtime.now();
    const facts = [...this.#unsaved, ...this.#unmade.map((move) => factOf(move, now, { kind: 'failed', message }))];
    const { copy } = this.#task;
    const saga = copy && sagaFrom(copy);
    if (!saga) return { unsaved: facts.map((fact) => JSON.stringify(fact)), ...(copy && { next: LOOK_AGAIN }) };

    applyAll(saga, facts);
    const filed = await fileReportsOffline(this.#runtime, saga, this.#task.revision, facts);
    applyAll(saga, filed);
    const unsaved = [...facts, ...filed].map((fact) => JSON.stringify(fact));
    return { unsaved, next: nextOf(saga, now, { offline: true }) };
  }

  /** A repeated activity, or a cancel, may have overtaken a move since it was assigned. Its time is taken on trust. */
  #stillDue(saga: Saga): Move[] {
    const possible = nextMoves(saga);
    return this.#unmade.filter((move) => possible.some((each) => isDeepStrictEqual(each.move, move)));
  }

  async #load(): Promise<Stored<Saga>> {
    const stored = await loadSaga(this.#runtime, this.#task.id);
    if (stored?.value.run !== this.#task.run) throw new Superseded();
    return stored;
  }

  async #save(stored: Stored<Saga>, facts = this.#unsaved): Promise<Saga> {
    const saga = await updateSaga(this.#runtime, stored, (saga) => {
      if (saga.run !== this.#task.run) throw new Superseded();
      const wasUnseen = saga.unseen === true;
      delete saga.unseen;
      const changed = applyAll(saga, facts) || wasUnseen;
      if (changed) saga.runRevision = saga.revision + 1;
      return changed;
    });
    this.#unsaved = [];
    return saga;
  }

  async #checkpoint(stored: Stored<Saga>, facts = this.#unsaved): Promise<Stored<Saga>> {
    await this.#save(stored, facts);
    return this.#load();
  }
}

async function announceEnd(runtime: Runtime, saga: Saga): Promise<RunFact[]> {
  return mustAnnounce(saga) && (await announce(runtime, saga)) ? [{ type: 'announced', at: runtime.now() }] : [];
}
