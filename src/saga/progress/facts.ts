import { z } from 'zod';
import { limits } from '../limits.ts';
import { clip } from '../text.ts';
import type { Decision } from './saga.ts';

/** Milliseconds since 1970, up to the year 9000. */
const Instant = z.number().min(0).max(2.2e14);

const ErrorText = z.string().transform((text) => clip(text));

/** How one attempt ended. Participants send it, so it is a schema too. */
export const Outcome = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('done'), result: z.unknown().optional() }),
  z.object({
    kind: z.literal('refused'),
    code: z.string().transform((code) => clip(code, 100)),
    message: ErrorText,
    details: z.unknown().optional(),
    /** The step changed something before it refused. */
    partial: z.boolean().optional(),
  }),
  /** `final`: another attempt would fail the same way. */
  z.object({ kind: z.literal('failed'), message: ErrorText, final: z.boolean().optional() }),
  /** No code by that name is deployed. */
  z.object({ kind: z.literal('gone'), message: ErrorText }),
]);
export type Outcome = z.output<typeof Outcome>;

export const AttemptId = z.object({
  step: z.string().max(limits.errorCharacters),
  action: z.enum(['run', 'compensate']),
  attempt: z.int().positive(),
});
export type AttemptId = z.output<typeof AttemptId>;

/** What a saga's own run finds out. While the store is down these travel in messages. */
export const RunFact = z.discriminatedUnion('type', [
  AttemptId.extend({ type: z.literal('attempted'), at: Instant, outcome: Outcome }),
  AttemptId.extend({ type: z.literal('sent'), at: Instant }),
  AttemptId.extend({ type: z.literal('expired'), at: Instant }),
  z.object({ type: z.enum(['deadline-passed', 'group-began', 'group-ended', 'announced']), at: Instant }),
  z.object({ type: z.literal('filed'), at: Instant, step: z.string(), version: z.int() }),
]);
export type RunFact = z.output<typeof RunFact>;

/** What happens to a saga from outside its run. */
export type OutsideFact = { readonly at: number } & (
  | { readonly type: 'cancelled' }
  | { readonly type: 'event-received'; readonly step: string; readonly event: unknown }
  | ({ readonly type: 'answered'; readonly outcome: Outcome } & AttemptId)
  | { readonly type: 'decided'; readonly step: string; readonly decision: Decision }
  | { readonly type: 'stalled'; readonly reason: string }
  | { readonly type: 'restarted'; readonly reason: string; readonly services: readonly string[] }
);

export type Fact = RunFact | OutsideFact;
