import type { Answer, CallOptions, Supplier, Suppliers } from './supplier.ts';

/** Stands in for a supplier's HTTP API, and keeps the same promises. */
export class FakeSupplier implements Supplier {
  readonly soldOut = new Set<string>();
  readonly #answers = new Map<string, Answer>();

  /** The items that are booked and not cancelled. */
  get booked(): string[] {
    return [...this.#answers.values()].flatMap((answer) => (answer.status === 'booked' ? answer.item : []));
  }

  async book({ item }: { item: string }, { idempotencyKey }: CallOptions): Promise<Answer> {
    const answer = this.#answers.get(idempotencyKey) ?? this.#firstAnswer(item);
    this.#answers.set(idempotencyKey, answer);
    return answer;
  }

  async cancel({ idempotencyKey }: CallOptions): Promise<void> {
    this.#answers.set(idempotencyKey, { status: 'cancelled' });
  }

  #firstAnswer(item: string): Answer {
    if (this.soldOut.has(item)) return { status: 'sold-out' };
    return { status: 'booked', item, reference: `R${this.#answers.size + 1}` };
  }
}

export function fakeSuppliers(): Suppliers<FakeSupplier> {
  return { airline: new FakeSupplier(), hotel: new FakeSupplier(), rental: new FakeSupplier() };
}
