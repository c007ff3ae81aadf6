import type { Store } from '../../store/store.ts';
import { isRefusal, type Refusal, refuse } from '../definition/refusal.ts';
import { containerOf, type Service } from '../definition/service.ts';
import { asJson, Unstorable } from '../json.ts';
import { limits } from '../limits.ts';
import { clip } from '../text.ts';
import type { Call } from './call.ts';
import type { TimeLimit } from './time-limit.ts';
import { type Transaction, transact } from './transaction.ts';

/** What one step has done in one partition. It is written in the same transaction as the step's own changes. */
type Marker =
  | { readonly state: 'done'; readonly result: unknown }
  | {
      readonly state: 'refused';
      readonly refusal: Pick<Refusal, 'code' | 'message' | 'details'>;
      readonly round: number;
    }
  | { readonly state: 'compensated' };

const MARKER_PREFIX = '~';

/** Makes each effect of one attempt happen once, and notes how far the attempt got. */
export class Barrier {
  readonly #partitions = new Set<string>();
  readonly #store: Store;
  readonly #service: Service | undefined;
  readonly #call: Call;
  readonly #limit: TimeLimit;
  readonly #markerId: string;
  #acted = false;
  /** A compensation's refusal counts even where its author didn't pass it on. */
  refusal: Refusal | undefined;

  constructor(store: Store, service: Service | undefined, call: Call, limit: TimeLimit) {
    this.#store = store;
    this.#service = service;
    this.#call = call;
    this.#limit = limit;
    this.#markerId = `${MARKER_PREFIX}${call.sagaId}:${call.step}`;
  }

  /**
   * A refusal is known to be clean only when one partition's marker vouches for it. Of several, another may have been
   * changed. And a step that refused before asking any may have got further on a delivery that crashed.
   */
  get mayHaveActed(): boolean {
    return this.#acted || (this.#service?.container !== undefined && this.#partitions.size !== 1);
  }

  readonly run = async (partition: string, change: (transaction: Transaction) => unknown): Promise<unknown> => {
    const { round } = this.#call;
    const marker = await this.#mark(partition, async (known, transaction) => {
      // An operator's retry is a new question, so an earlier refusal doesn't answer it.
      if (known && !(known.state === 'refused' && known.round < round)) return known;
      const result = await change(transaction);
      if (!isRefusal(result)) return { state: 'done', result: asJson(result, 'The result', limits.resultBytes) };
      return { state: 'refused', refusal: storedRefusal(result), round };
    });
    if (marker?.state === 'refused') return refuse(marker.refusal.code, marker.refusal.message, marker.refusal.details);
    if (marker?.state !== 'done') return refuse('barred', 'The step has been compensated already.');
    this.#acted = true;
    return marker.result;
  };

  readonly compensate = async (
    partition: string,
    change: (transaction: Transaction, recorded: unknown) => unknown,
  ): Promise<Refusal | undefined> => {
    let refusal: Refusal | undefined;
    await this.#mark(partition, async (known, transaction) => {
      if (known?.state === 'compensated') return known;
      const answer = known?.state === 'done' ? await change(transaction, known.result) : undefined;
      refusal = isRefusal(answer) ? answer : undefined;
      return refusal ? known : { state: 'compensated' };
    });
    this.refusal ??= refusal;
    return refusal;
  };

  /** Writes the marker that `decide` gives, if it is a new one. The step's own writes go with any but a refusal. */
  async #mark(
    partition: string,
    decide: (known: Marker | undefined, transaction: Transaction) => Promise<Marker | undefined>,
  ): Promise<Marker | undefined> {
    if (this.#partitions.has(partition)) {
      throw new Unstorable(
        `"${this.#call.step}" called transact twice for one partition. Make both changes in one call.`,
      );
    }
    this.#partitions.add(partition);
    const place = { store: this.#store, container: containerOf(this.#service), partition };
    const change = async (transaction: Transaction): Promise<Marker | undefined> => {
      const known = await transaction.read<Marker>(this.#markerId);
      const writes = new Map<string, unknown>();
      const marker = await decide(known, heldBack(transaction, writes));
      if (marker === known) return known;
      if (marker?.state !== 'refused') for (const [id, value] of writes) transaction.write(id, value);
      transaction.write(this.#markerId, marker);
      return marker;
    };
    return transact(place, change, this.#limit);
  }
}

export function storedRefusal({ code, message, details }: Refusal): Pick<Refusal, 'code' | 'message' | 'details'> {
  return {
    code: clip(String(code), 100),
    message: clip(String(message)),
    details: asJson(details, "The refusal's details", limits.refusalDetailsBytes),
  };
}

function heldBack(transaction: Transaction, writes: Map<string, unknown>): Transaction {
  return {
    read: async <T>(id: string) => (writes.has(id) ? (writes.get(id) as T) : transaction.read<T>(id)),
    write: (id, value) => {
      if (id.startsWith(MARKER_PREFIX))
        throw new Unstorable(`Ids that begin with "${MARKER_PREFIX}" are the barrier's.`);
      writes.set(id, value);
    },
  };
}
