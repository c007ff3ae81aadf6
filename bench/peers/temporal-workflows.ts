import { proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import { type Noop4Input, type Noop4Outcome, noop4 } from '../noop4.ts';

interface Activities {
  perform(op: string, input: Noop4Input): Promise<unknown>;
}

const options = { startToCloseTimeout: '1 minute' } as const;

export function normal(input: Noop4Input): Promise<Noop4Outcome> {
  return noop4((op) => proxyActivities<Activities>(options).perform(op, input));
}

export function local(input: Noop4Input): Promise<Noop4Outcome> {
  return noop4((op) => proxyLocalActivities<Activities>(options).perform(op, input));
}
