import type { Database } from '../sqlite/database.ts';
import type { Message } from './queue.ts';
import { hasDied, newHolder } from './sqlite-holder.ts';

const DUPLICATE_WINDOW_MS = 10 * 60_000;
const MAX_DELIVERIES = 10;

/** A queue, or its dead letters. */
export interface Place {
  readonly queue: string;
  readonly dead: 0 | 1;
}

/** The count of deliveries tells one lock on a message from the next. */
export interface Locked {
  readonly sequence: number;
  readonly deliveries: number;
  readonly message: Message;
}

export type Outcome = 'complete' | 'abandon' | { readonly deadLetter: string };

type Row = Omit<Locked, 'message'> & { readonly message: string };

const FREE = 'queue = ? AND dead = ? AND holder IS NULL';
const STILL_LOCKED = 'sequence = ? AND deliveries = ? AND holder IS NOT NULL AND due > ?';
const SPENT = `(NOT dead AND deliveries >= ${MAX_DELIVERIES})`;
const withReason = (reason: string): string => `json_set(message, '$.deadLetterReason', json(${reason}))`;
const UNLOCK = `
  UPDATE messages SET holder = NULL, due = 0, dead = dead OR ${SPENT},
    message = iif(${SPENT}, ${withReason(`'"MaxDeliveryCountExceeded"'`)}, message)`;

function prepareStatements(database: Database) {
  return {
    forgetIds: database.prepare('DELETE FROM seen_ids WHERE until <= ?'),
    noteId: database.prepare('INSERT OR IGNORE INTO seen_ids (address, until) VALUES (?, ?)'),
    insert: database.prepare('INSERT INTO messages (queue, message, due) VALUES (?, ?, ?)'),
    oldest: database.prepare<Row>(
      'SELECT message FROM messages WHERE queue = ? AND dead = ? ORDER BY sequence LIMIT ?',
    ),
    nextDue: database.prepare<{ due: number }>(`SELECT due FROM messages WHERE ${FREE} ORDER BY due LIMIT 1`),
    due: database.prepare<Row>(`
      SELECT sequence, deliveries + 1 AS deliveries, message FROM messages
      WHERE ${FREE} AND due <= ? ORDER BY due, sequence LIMIT ?`),
    lock: database.prepare('UPDATE messages SET holder = ?, due = ?, deliveries = ? WHERE sequence = ?'),
    nextHolder: database.prepare<{ holder: string; due: number }>(
      'SELECT holder, due FROM messages WHERE queue = ? AND holder > ? ORDER BY holder, due LIMIT 1',
    ),
    unlockUntil: database.prepare(`${UNLOCK} WHERE queue = ? AND holder = ? AND due <= ?`),
    unlockHolder: database.prepare(`${UNLOCK} WHERE holder = ?`),
    complete: database.prepare(`DELETE FROM messages WHERE ${STILL_LOCKED}`),
    abandon: database.prepare(`${UNLOCK} WHERE ${STILL_LOCKED}`),
    deadLetter: database.prepare(`
      UPDATE messages SET holder = NULL, due = 0, dead = 1, message = ${withReason('?')} WHERE ${STILL_LOCKED}`),
  };
}

/** The SQL behind the SQLite broker. Methods that change something are called inside a transaction. */
export class MessageTable {
  readonly #sql: ReturnType<typeof prepareStatements>;
  readonly #holder = newHolder();

  constructor(database: Database) {
    this.#sql = prepareStatements(database);
  }

  addUnlessSeen(queue: string, { id, body }: Message, delayMs: number): void {
    const now = Date.now();
    this.#sql.forgetIds.run(now);
    const isNew = this.#sql.noteId.run(JSON.stringify([queue, id]), now + DUPLICATE_WINDOW_MS) > 0;
    if (isNew) this.#sql.insert.run(queue, JSON.stringify({ id, body }), now + Math.ceil(delayMs));
  }

  oldest({ queue, dead }: Place, max: number): Message[] {
    return this.#sql.oldest.all(queue, dead, max).map((row) => JSON.parse(row.message));
  }

  msUntilDue({ queue, dead }: Place): number {
    return (this.#sql.nextDue.get(queue, dead)?.due ?? Number.POSITIVE_INFINITY) - Date.now();
  }

  lock({ queue, dead }: Place, max: number, lockMs: number): Locked[] {
    const now = Date.now();
    return this.#sql.due.all(queue, dead, now, max).map(({ sequence, deliveries, message }) => {
      this.#sql.lock.run(this.#holder, now + lockMs, deliveries, sequence);
      return { sequence, deliveries, message: JSON.parse(message) };
    });
  }

  /** False when the lock is no longer held. */
  settle({ sequence, deliveries }: Locked, outcome: Outcome): boolean {
    const lock = [sequence, deliveries, Date.now()];
    if (typeof outcome === 'string') return this.#sql[outcome].run(...lock) > 0;
    return this.#sql.deadLetter.run(JSON.stringify(outcome.deadLetter), ...lock) > 0;
  }

  hasLostLocks(queue: string): boolean {
    return !this.#lostLocks(queue).next().done;
  }

  freeLostLocks(queue: string): void {
    for (const { holder, until } of this.#lostLocks(queue)) this.#sql.unlockUntil.run(queue, holder, until);
  }

  freeOwnLocks(): void {
    this.#sql.unlockHolder.run(this.#holder);
  }

  /** Locks that expired or whose process died. Costs one look-up per holder, however many locks each has. */
  *#lostLocks(queue: string): Generator<{ holder: string; until: number }> {
    for (let row = this.#sql.nextHolder.get(queue, ''); row; row = this.#sql.nextHolder.get(queue, row.holder)) {
      const until = hasDied(row.holder) ? Number.MAX_SAFE_INTEGER : Date.now();
      if (row.due <= until) yield { holder: row.holder, until };
    }
  }
}
