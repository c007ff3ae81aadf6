// The shop with its clock stopped, so that no backoff ends and every recording has the same times.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { app } from '@azure/functions';
import type { History } from './fixture.ts';

Date.now = () => Number(process.env.RECORDED_AT);

app.hook.preInvocation((hook) => {
  const handler = hook.functionHandler;
  if (hook.invocationContext.options.trigger.type !== 'orchestrationTrigger') return;
  hook.functionHandler = async (input, context) => {
    const trigger = structuredClone(input);
    const state = await handler(input, context);
    const line = `${JSON.stringify({ trigger, actions: state.actions } satisfies History)}\n`;
    if (state.isDone) appendFileSync(join(String(process.env.SAGA_DATA_DIR), 'histories.jsonl'), line);
    return state;
  };
});

await import('../../src/main.ts');
