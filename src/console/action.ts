import { useSignal } from '@preact/signals';
import type { SagaClient } from '../client/client.ts';
import { refresh } from './live.ts';
import { client } from './session.ts';

export interface Action {
  readonly isBusy: boolean;
  readonly error: unknown;
  /** Does nothing while the last one is under way. */
  run(work: (client: SagaClient) => Promise<unknown>): Promise<void>;
}

/** Something that a click changes in the app. The page is read again afterwards. */
export function useAction(): Action {
  const state = useSignal<Omit<Action, 'run'>>({ isBusy: false, error: undefined });
  return {
    ...state.value,
    async run(work) {
      if (state.value.isBusy) return;
      state.value = { isBusy: true, error: undefined };
      const error = await work(client.value).then(
        () => undefined,
        (error: unknown) => error,
      );
      state.value = { isBusy: false, error };
      refresh();
    },
  };
}
