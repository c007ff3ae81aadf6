import { createServer } from 'node:http2';
import { createEndpointHandler, TerminalError, type WorkflowContext, workflow } from '@restatedev/restate-sdk';
import { type Noop4Input, type Noop4Outcome, noop4, perform } from '../noop4.ts';

function run(context: WorkflowContext, input: Noop4Input): Promise<Noop4Outcome> {
  return noop4((op) => context.run(op, () => perform(op, input, (message) => new TerminalError(message))));
}

// Restate's own `serve` would listen on every interface.
const handler = createEndpointHandler({ services: [workflow({ name: 'noop4', handlers: { run } })] });
createServer(handler).listen(Number(process.env.PORT), '127.0.0.1');
