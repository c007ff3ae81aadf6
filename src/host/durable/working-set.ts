import { setImmediate, setTimeout } from 'node:timers/promises';
import { type Log, messageOf } from '../log.ts';
import { type Instance, isBusy } from './instance.ts';
import type { InstanceTable } from './instance-table.ts';

const retryDelayMs = 1000;

/**
 * The instances in memory: the busy ones, and those with a change on its way to disk. All changes made in one turn
 * of the event loop share one transaction, so they are atomic and cost one sync between them.
 */
export class WorkingSet {
  readonly #table: InstanceTable;
  readonly #log: Log;
  readonly #busy = new Map<string, Instance>();
  readonly #changes = new Map<string, Instance | undefined>();
  #commit: Promise<void> | undefined;
  #isClosed = false;

  constructor(table: InstanceTable, log: Log) {
    this.#table = table;
    this.#log = log;
  }

  /** The newest state, which may not be on disk yet. Whoever changes it calls `save` in the same turn. */
  get(id: string): Instance | undefined {
    return this.#changes.has(id) ? this.#changes.get(id) : (this.#busy.get(id) ?? this.#table.read(id));
  }

  save(instance: Instance): Promise<void> {
    if (isBusy(instance)) this.#busy.set(instance.id, instance);
    else this.#busy.delete(instance.id);
    this.#changes.set(instance.id, instance);
    return this.committed();
  }

  remove(id: string): Promise<void> {
    this.#busy.delete(id);
    this.#changes.set(id, undefined);
    return this.committed();
  }

  /** Resolves once every change so far is on disk. While the disk fails it waits, so nothing unsaved is acted on. */
  committed(): Promise<void> {
    this.#commit ??= this.#commitSoon();
    return this.#commit;
  }

  /** To the disk this is a crash: what wasn't committed wasn't promised, and whoever waits for it is never told. */
  close(): void {
    this.#isClosed = true;
    this.#table.close();
  }

  async #commitSoon(): Promise<void> {
    await setImmediate();
    while (!this.#isClosed && !this.#tryCommit()) await setTimeout(retryDelayMs);
    if (this.#isClosed) return new Promise(() => {});
    this.#changes.clear();
    this.#commit = undefined;
  }

  #tryCommit(): boolean {
    try {
      this.#table.commit(this.#changes);
      return true;
    } catch (error) {
      this.#log.error(`Orchestrations are on hold, because their history can't be written: ${messageOf(error)}`);
      return false;
    }
  }
}
