/** An airline's, a hotel's or a car rental's API. Each promise below is one that the saga relies on. */
export interface Supplier {
  /** A key that the supplier has seen gets its first answer again, and books nothing. */
  book(order: { item: string; guest: string }, options: CallOptions): Promise<Answer>;
  /**
   * Cancels whatever the key booked, and may be repeated. The key is dead from then on, even if it has booked nothing
   * yet: the booking may still be on its way.
   */
  cancel(options: CallOptions): Promise<void>;
}

export interface CallOptions {
  readonly idempotencyKey: string;
  readonly signal?: AbortSignal;
}

export type Answer = { status: 'booked'; item: string; reference: string } | { status: 'sold-out' | 'cancelled' };

export type Suppliers<Each = Supplier> = Record<'airline' | 'hotel' | 'rental', Each>;
