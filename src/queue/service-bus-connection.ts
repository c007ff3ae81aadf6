import { setMaxListeners } from 'node:events';
import type { TokenCredential } from '@azure/identity';
import { ServiceBusClient } from '@azure/service-bus';
import pTimeout, { TimeoutError } from 'p-timeout';

export type ServiceBusOptions =
  | { readonly connectionString: string }
  | {
      /** Fully qualified, like `shop.servicebus.windows.net`. */
      readonly namespace: string;
      readonly credential: TokenCredential;
    };

/** Short, because a caller with a report to send has somewhere else to put it. The SDK's defaults take minutes. */
const CALL_TIMEOUT_MS = 5_000;
const retryOptions = { maxRetries: 2, retryDelayInMs: 200 };

/**
 * One client of the SDK, with a bound on every call. It closes itself when a call gets no answer: a client that loses
 * its socket while opening a link stays stuck for a minute, however soon the broker is back.
 */
export class Connection {
  readonly client: ServiceBusClient;
  readonly #closing = new AbortController();
  /** Closing the client alone would leave its receives waiting, and their timers keep the process alive. */
  readonly closed: AbortSignal = this.#closing.signal;

  constructor(options: ServiceBusOptions) {
    this.client =
      'connectionString' in options
        ? new ServiceBusClient(options.connectionString, { retryOptions })
        : new ServiceBusClient(options.namespace, options.credential, { retryOptions });
    setMaxListeners(0, this.closed);
  }

  /** `action` completes the sentence "Service Bus could not …". `waitMs` is time that the request means to take. */
  async call<T>(
    action: string,
    request: (abortSignal: AbortSignal) => Promise<T>,
    { signal, waitMs = 0 }: { signal?: AbortSignal | undefined; waitMs?: number } = {},
  ): Promise<T> {
    signal?.throwIfAborted();
    const call = new AbortController();
    try {
      this.closed.throwIfAborted();
      const milliseconds = waitMs + CALL_TIMEOUT_MS;
      return await pTimeout(request(call.signal), { milliseconds, signal, message: 'it did not answer in time.' });
    } catch (error) {
      call.abort();
      signal?.throwIfAborted();
      if (error instanceof TimeoutError) void this.close();
      // The SDK gathers the errors of its tries in one that has no message.
      const cause: Error = error instanceof AggregateError ? error.errors.at(-1) : error;
      throw new Error(`Service Bus could not ${action}: ${cause.message}`, { cause });
    }
  }

  /** Never rejects: a broker that cannot be told goodbye frees the locks by itself. */
  async close(): Promise<void> {
    if (this.closed.aborted) return;
    this.#closing.abort(new Error('the connection is closed.'));
    await pTimeout(this.client.close(), { milliseconds: CALL_TIMEOUT_MS }).catch(() => {});
  }
}
