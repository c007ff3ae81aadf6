// The work that every contender does: four steps with no I/O. When the last is refused, three are compensated.

export interface Noop4Input {
  readonly id: string;
  readonly fail: boolean;
}

export interface Noop4Outcome {
  readonly status: 'completed' | 'compensated';
  readonly results: unknown[];
}

export const REFUSED = 'step4 refused';

export function perform(op: string, { id, fail }: Noop4Input, refusal: (message: string) => Error): unknown {
  if (fail && op === 'step4') throw refusal(REFUSED);
  return { id, op };
}

/** The saga as the peers' users write it. `durably` runs `perform` as one of that peer's durable steps. */
export async function noop4(durably: (op: string) => PromiseLike<unknown>): Promise<Noop4Outcome> {
  const results: unknown[] = [];
  try {
    for (const n of [1, 2, 3, 4]) results.push(await durably(`step${n}`));
    return { status: 'completed', results };
  } catch {
    for (let n = results.length; n > 0; n--) results.push(await durably(`undo${n}`));
    return { status: 'compensated', results };
  }
}

export function expectedOutcome({ id, fail }: Noop4Input): Noop4Outcome {
  const ops = ['step1', 'step2', 'step3', ...(fail ? ['undo3', 'undo2', 'undo1'] : ['step4'])];
  return { status: fail ? 'compensated' : 'completed', results: ops.map((op) => ({ id, op })) };
}
