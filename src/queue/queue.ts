/** Named queues that deliver each message at least once, under a lock. */
export interface Broker {
  queue(name: string): Queue;
  close(): Promise<void>;
}

export interface Queue extends Inbox {
  /** A message whose id the queue has seen within its duplicate window is dropped, and the send still succeeds. */
  send(message: Outgoing, signal?: AbortSignal): Promise<void>;
  /** Messages that were dead-lettered, or delivered ten times and never completed. */
  readonly deadLetters: Inbox;
}

export interface Inbox {
  /**
   * Locks and returns up to `max` messages as soon as there is one; none once `waitMs` passes, the signal aborts or the
   * connection closes. Rejects while the broker is down, and once it is closed.
   */
  receive(options: { max: number; waitMs: number; signal?: AbortSignal }): Promise<Delivery[]>;
  /** The oldest messages, locked and delayed ones too. Takes no lock and counts no delivery. */
  peek(max: number, signal?: AbortSignal): Promise<Message[]>;
}

export interface Outgoing {
  /** 1 to 128 characters. */
  readonly id: string;
  /** JSON text, sent as UTF-8 bytes so that any language can read it. */
  readonly body: string;
  readonly delayMs?: number;
}

export interface Message {
  /** Empty where a foreign sender set none. */
  readonly id: string;
  /** Whatever was sent, as text: it need not be JSON. */
  readonly body: string;
  readonly deadLetterReason?: string | undefined;
}

/**
 * Settling may be called for many deliveries at once. It rejects when the lock has expired or its connection is gone,
 * and the message then comes again. Settle every delivery: the Service Bus SDK keeps room for the ones left open.
 */
export interface Delivery extends Message {
  complete(): Promise<void>;
  abandon(): Promise<void>;
  deadLetter(reason: string): Promise<void>;
}
