/** What the Durable extension and the `durable-functions` package say to each other. */

export const EventType = {
  ExecutionStarted: 0,
  ExecutionTerminated: 3,
  TaskScheduled: 4,
  TaskCompleted: 5,
  TaskFailed: 6,
  SubOrchestrationCreated: 7,
  SubOrchestrationCompleted: 8,
  SubOrchestrationFailed: 9,
  TimerCreated: 10,
  TimerFired: 11,
  OrchestratorStarted: 12,
  EventRaised: 15,
} as const;

type Of<Name extends keyof typeof EventType> = { EventType: (typeof EventType)[Name] };

export type Scheduled = Of<'TaskScheduled' | 'SubOrchestrationCreated' | 'TimerCreated'> & {
  EventId: number;
  Name?: string;
};

export type HistoryEvent =
  | Of<'ExecutionStarted'>
  | Scheduled
  | (Of<'ExecutionTerminated'> & { Reason: string })
  | (Of<'OrchestratorStarted'> & { Timestamp: string })
  | (Of<'TaskCompleted' | 'SubOrchestrationCompleted'> & { TaskScheduledId: number; Result: string })
  | (Of<'TaskFailed' | 'SubOrchestrationFailed'> & { TaskScheduledId: number; Reason: string; Details: string })
  | (Of<'TimerFired'> & { TimerId: number })
  | (Of<'EventRaised'> & { Name: string; Input: string });

export const ActionType = {
  CallActivity: 0,
  CallActivityWithRetry: 1,
  CallSubOrchestrator: 2,
  CallSubOrchestratorWithRetry: 3,
  ContinueAsNew: 4,
  CreateTimer: 5,
  WaitForExternalEvent: 6,
  CallHttp: 8,
  WhenAny: 11,
  WhenAll: 12,
} as const;

type Does<Name extends keyof typeof ActionType> = { actionType: (typeof ActionType)[Name] };

export interface RetryOptions {
  firstRetryIntervalInMilliseconds: number;
  maxNumberOfAttempts: number;
  backoffCoefficient?: number;
  maxRetryIntervalInMilliseconds?: number;
  retryTimeoutInMilliseconds?: number;
}

export type Call = Does<
  'CallActivity' | 'CallActivityWithRetry' | 'CallSubOrchestrator' | 'CallSubOrchestratorWithRetry'
> & { functionName: string; input?: unknown; instanceId?: string; retryOptions?: RetryOptions };

export type Action =
  | Call
  | Does<'CallHttp'>
  | (Does<'ContinueAsNew'> & { input?: unknown })
  | (Does<'CreateTimer'> & { fireAt: string; isCanceled: boolean })
  | (Does<'WaitForExternalEvent'> & { externalEventName: string })
  | (Does<'WhenAny' | 'WhenAll'> & { compoundActions: Action[] });

/** An orchestrator's answer: every action since its start, one for each `yield`. */
export interface OrchestratorState {
  isDone: boolean;
  actions: [Action[]];
  output?: unknown;
  error?: string;
  customStatus?: unknown;
}
