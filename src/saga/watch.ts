import { EventEmitter } from 'node:events';

const changes = new EventEmitter().setMaxListeners(0);

const FIRST_POLL_MS = 250;
const LAST_POLL_MS = 1000;

/** Tells watchers in this process that a document is worth another look. */
export function signalChange(topic: string): void {
  changes.emit(`changed ${topic}`);
}

/**
 * Reads until the value is the one wanted or the time is up, and returns the last one read. A change in this process
 * is seen at once. In Azure the change usually happens on another instance, which polling finds.
 */
export async function watch<T>(
  topic: string,
  waitMs: number,
  read: () => Promise<T>,
  isWanted: (value: T) => boolean,
): Promise<T> {
  const until = performance.now() + waitMs;
  let changed = false;
  let stopPause = (): void => {};
  const onChange = (): void => {
    changed = true;
    stopPause();
  };
  changes.on(`changed ${topic}`, onChange);
  try {
    for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(pollMs * 2, LAST_POLL_MS)) {
      changed = false;
      const value = await read();
      const left = until - performance.now();
      if (isWanted(value) || left <= 0) return value;
      if (changed) continue;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, Math.min(pollMs, left));
        stopPause = () => resolve(clearTimeout(timer));
      });
    }
  } finally {
    changes.off(`changed ${topic}`, onChange);
  }
}
