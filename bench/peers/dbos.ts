import { DBOS } from '@dbos-inc/dbos-sdk';
import { type Noop4Input, noop4, perform } from '../noop4.ts';
import { serve } from './front.ts';

const workflow = DBOS.registerWorkflow(
  (input: Noop4Input) => noop4((op) => DBOS.runStep(async () => perform(op, input, Error), { name: op })),
  { name: 'noop4' },
);

DBOS.setConfig({
  name: 'bench',
  systemDatabaseUrl: process.env.DATABASE_URL,
  systemDatabasePoolSize: 10,
  enableOTLP: false,
  tracingEnabled: false,
  logLevel: 'error',
});
await DBOS.launch();
serve((input) => DBOS.withNextWorkflowID(input.id, () => workflow(input)));
