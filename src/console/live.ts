import { signal } from '@preact/signals';
import { useEffect, useState } from 'preact/hooks';
import type { SagaClient } from '../client/client.ts';
import { client } from './session.ts';

/** After a failure both are set: what was read last, and why it is not being kept up. */
export interface Live<T> {
  readonly data?: T | undefined;
  readonly error?: unknown;
}

const refreshes = signal(0);

/** Makes everything on the page read itself again at once. */
export function refresh(): void {
  refreshes.value++;
}

document.addEventListener('visibilitychange', refresh);

/** Keeps reading while the tab is in view, one request at a time. `subject` is all that `read` depends on. */
export function useLive<T>(subject: unknown, read: (client: SagaClient) => Promise<T>, everyMs = 2000): Live<T> {
  const about = JSON.stringify(subject);
  const [live, setLive] = useState<Live<T> & { about?: string }>({});

  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    const poll = async (): Promise<void> => {
      const news = await read(client.value).then(
        (data) => ({ data, error: undefined }),
        (error: unknown) => ({ error }),
      );
      if (!isWanted) return;
      setLive((known) => ({ ...(known.about === about && known), ...news, about }));
      if (!document.hidden) timer = window.setTimeout(poll, everyMs);
    };
    void poll();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [about, everyMs, client.value, refreshes.value]);

  return live.about === about ? live : {};
}
