import type { Action, Plan, PlannedStep } from '../definition/plan.ts';

/** One saga's document: the truth about it. Times are in milliseconds since 1970. */
export interface Saga {
  readonly id: string;
  plan: Plan;
  readonly input: unknown;
  /** Of the input as it was posted, to know a repeated start from another one. */
  readonly fingerprint: string;
  /** Lets a starter whose reply was lost know the document for its own. */
  readonly starter: string;
  readonly startedAt: number;
  /** The OpenTelemetry context that all its spans descend from. */
  readonly trace: Readonly<Record<string, string>>;
  /** Which run counts. The sweep begins a new one when the last never began or has died. */
  run: number;
  /** Counts the changes to its progress. */
  revision: number;
  /** The revision that the run itself last wrote. */
  runRevision?: number;
  /** In the order of the plan's. */
  readonly steps: StepProgress[];
  /** Set once the saga has turned back. */
  cause?: Cause;
  resultBytes: number;
  announced?: true;
  /** Something happened while the run was waiting, and the run has yet to look. */
  unseen?: true;
  readonly timeline: TimelineEntry[];
}

export interface StepProgress {
  run: 'pending' | 'running' | 'done' | 'refused' | 'unknown';
  /** Those that have ended. */
  readonly attempts: Record<Action, number>;
  result?: unknown;
  /** Something may have happened though the step isn't done, so even a refusal needs compensating. */
  mayHaveActed?: true;
  /** A grouped activity that may reach this step has begun, and has yet to say how far it got. */
  inGroup?: true;
  compensated?: true;
  /** Of the last attempt, when it failed or was refused. */
  error?: StepError;
  /** When the next attempt is due or, while `awaiting`, when patience ends. */
  dueAt?: number;
  awaiting?: true;
  /** An outside event that came before its step. */
  early?: { readonly event: unknown };
  report?: ReportProgress;
}

export interface StepError {
  readonly message: string;
  /** Of a refusal. */
  readonly code?: string | undefined;
  readonly details?: unknown;
}

export interface Cause extends StepError {
  readonly step: string;
  readonly code: string;
}

export type ReportState = 'open' | 'retrying' | 'resolved' | 'settled';

export interface ReportProgress {
  state: ReportState;
  action: Action;
  error: StepError;
  /** How often it has been opened. */
  round: number;
  readonly openedAt: number;
  /** Holds the earlier compensations, whatever the plan says. */
  halts?: boolean;
  readonly decisions: Decision[];
  /** The attempts made before the operator's last retry, which grants a whole new budget. */
  forgiven?: number;
  /** Counts its changes. The report's own document has caught up when `filed` is the same. */
  version: number;
  filed: number;
}

export interface Decision {
  /** Lets a decider whose reply was lost know the decision for its own. */
  readonly id: string;
  readonly decision: 'retry' | 'settle';
  readonly by: string;
  /** Whether a sign-in vouches for `by`. */
  readonly verified: boolean;
  readonly note: string;
  readonly at: number;
}

export const timelineEvents = [
  'started',
  'done',
  'refused',
  'failed',
  'unknown',
  'sent',
  'late-answer',
  'event-received',
  'turned-back',
  'compensated',
  'compensation-failed',
  'owed',
  'retried',
  'settled',
  'restarted',
] as const;

export interface TimelineEntry {
  readonly at: number;
  readonly event: (typeof timelineEvents)[number];
  readonly step?: string | undefined;
  readonly attempt?: number | undefined;
  readonly detail?: string | undefined;
}

/** A step's plan and its progress, side by side. */
export interface SagaStep {
  readonly index: number;
  readonly planned: PlannedStep;
  readonly progress: StepProgress;
}

export function stepsOf({ plan, steps }: Saga): SagaStep[] {
  return plan.steps.map((planned, index) => ({ index, planned, progress: steps[index] as StepProgress }));
}

export function findStep(saga: Saga, name: string): SagaStep | undefined {
  return stepsOf(saga).find(({ planned }) => planned.name === name);
}
