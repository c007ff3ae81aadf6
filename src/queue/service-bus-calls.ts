import pTimeout from 'p-timeout';

/** Short, because a caller with a report to send has somewhere else to put it. The SDK's defaults take minutes. */
export const CALL_TIMEOUT_MS = 5_000;
export const RETRY_OPTIONS = { maxRetries: 2, retryDelayInMs: 200, timeoutInMs: CALL_TIMEOUT_MS };

/**
 * Ends a call in time and on the signal, which the SDK doesn't while it connects.
 * `action` completes the sentence "Service Bus could not …".
 */
export async function callServiceBus<T>(
  action: string,
  request: (abortSignal: AbortSignal) => Promise<T>,
  { signal, timeoutMs = CALL_TIMEOUT_MS }: { signal?: AbortSignal | undefined; timeoutMs?: number } = {},
): Promise<T> {
  signal?.throwIfAborted();
  const call = new AbortController();
  try {
    return await pTimeout(request(call.signal), { milliseconds: timeoutMs, signal });
  } catch (error) {
    call.abort();
    signal?.throwIfAborted();
    // The SDK gathers the errors of its tries in one that has no message.
    const cause: Error = error instanceof AggregateError ? error.errors.at(-1) : error;
    throw new Error(`Service Bus could not ${action}: ${cause.message}`, { cause });
  }
}
