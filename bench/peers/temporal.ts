import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { ApplicationFailure } from '@temporalio/workflow';
import { type Noop4Input, perform } from '../noop4.ts';
import { serve } from './front.ts';

const taskQueue = 'bench';
Runtime.install({ logger: new DefaultLogger('ERROR'), shutdownSignals: [] });

// With one connection for worker and client, the server hands a workflow's first task straight back.
const connection = await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS });
const client = new Client({ connection });
const worker = await Worker.create({
  connection,
  taskQueue,
  workflowsPath: fileURLToPath(new URL('temporal-workflows.js', import.meta.url)),
  activities: {
    perform: async (op: string, input: Noop4Input) =>
      perform(op, input, (message) => ApplicationFailure.nonRetryable(message)),
  },
  maxCachedWorkflows: 500,
  maxConcurrentWorkflowTaskExecutions: 128,
  maxConcurrentActivityTaskExecutions: 128,
  maxConcurrentLocalActivityExecutions: 128,
  maxConcurrentWorkflowTaskPolls: 8,
  maxConcurrentActivityTaskPolls: 8,
});

serve((input) =>
  client.workflow.execute(process.env.WORKFLOW ?? '', {
    taskQueue,
    workflowId: input.id,
    args: [input],
    requestEagerStart: true,
  }),
);
await worker.run();
