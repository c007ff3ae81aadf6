import { Unsupported } from '../unsupported.ts';
import type { FunctionApp } from '../worker/function-app.ts';
import { type Action, ActionType, type Call, EventType, type HistoryEvent, type RetryOptions } from './protocol.ts';
import { type Done, TaskLedger } from './task-ledger.ts';

/**
 * The second replay. The SDK turns the history into a list of actions, and the extension then walks that list by
 * rules of its own, numbering the tasks again. Where the two count differently an orchestration goes wrong with no
 * error. These are the extension's rules, kept on purpose, so that such a mistake shows here before it does on Azure.
 */
export class ActionReplay {
  readonly tasks = new TaskLedger();
  /** Set by `continueAsNew`, with the events that came after it. */
  next: { input: unknown; events: HistoryEvent[] } | undefined;
  /** A function that was called and does not exist. */
  missingFunction: string | undefined;
  readonly #actions: Action[];
  readonly #app: FunctionApp;
  #reachedEnd = false;

  constructor(actions: Action[], history: HistoryEvent[], app: FunctionApp) {
    this.#actions = actions;
    this.#app = app;
    for (const event of history) {
      if (event.EventType === EventType.ExecutionStarted) this.#performFrom(0);
      else if (event.EventType === EventType.EventRaised && this.next) this.next.events.push(event);
      else this.tasks.apply(event);
    }
  }

  get isSettled(): boolean {
    return this.#reachedEnd && this.tasks.open.size === 0;
  }

  #performFrom(index: number): void {
    const action = this.#actions[index];
    if (action) this.#perform(action, () => this.#performFrom(index + 1));
    else this.#reachedEnd = true;
  }

  #perform(action: Action, done: Done): void {
    switch (action.actionType) {
      case ActionType.CallActivity:
      case ActionType.CallSubOrchestrator:
        this.#call(action, done);
        break;
      case ActionType.CallActivityWithRetry:
      case ActionType.CallSubOrchestratorWithRetry:
        this.#call(action, this.#retrying(action, 1, this.tasks.now, done));
        break;
      case ActionType.CreateTimer:
        this.tasks.timer(Date.parse(action.fireAt), done, action.isCanceled);
        break;
      case ActionType.WaitForExternalEvent:
        this.tasks.waitFor(action.externalEventName, done);
        break;
      case ActionType.WhenAny:
        this.#performEach(action.compoundActions, 1, done);
        break;
      case ActionType.WhenAll:
        this.#performEach(action.compoundActions, action.compoundActions.length, done);
        break;
      case ActionType.ContinueAsNew:
        this.next = { input: action.input, events: [] };
        done(true);
        break;
      default:
        throw new Unsupported(action.actionType === ActionType.CallHttp ? 'callHttp' : 'entities');
    }
  }

  /** Starts every child, also one that an earlier action started, and goes on when enough have ended, well or not. */
  #performEach(children: Action[], needed: number, done: Done): void {
    let ended = 0;
    let allStarted = false;
    for (const child of children) {
      this.#perform(child, () => {
        if (++ended === needed && allStarted) done(true);
      });
    }
    allStarted = true;
    if (ended >= needed) done(true);
  }

  /** A call of an unknown function fails without taking a number, so the SDK never hears of it. */
  #call({ actionType, functionName, input, instanceId }: Call, done: Done): void {
    const isActivity = actionType === ActionType.CallActivity || actionType === ActionType.CallActivityWithRetry;
    const kind = isActivity ? 'activity' : 'orchestration';
    if (this.#app.find(functionName, `${kind}Trigger`)) this.tasks.call(kind, functionName, input, instanceId, done);
    else {
      this.missingFunction = functionName;
      done(false);
    }
  }

  /** The SDK expects a timer after every failure. It gets one after the last attempt, but none after the time-out. */
  #retrying(call: Call, attempt: number, firstAt: number, done: Done): Done {
    return (succeeded) => {
      const { now } = this.tasks;
      const options = call.retryOptions;
      if (succeeded || !options || this.missingFunction === call.functionName) done(succeeded);
      else if (attempt >= options.maxNumberOfAttempts) this.tasks.timer(now, done);
      else if (now - firstAt >= (options.retryTimeoutInMilliseconds ?? Number.POSITIVE_INFINITY)) done(false);
      else {
        const again = (): void => this.#call(call, this.#retrying(call, attempt + 1, firstAt, done));
        this.tasks.timer(now + backoffMs(options, attempt), again);
      }
    };
  }
}

function backoffMs(options: RetryOptions, attempt: number): number {
  const delay = options.firstRetryIntervalInMilliseconds * (options.backoffCoefficient ?? 1) ** (attempt - 1);
  return Math.min(delay, options.maxRetryIntervalInMilliseconds ?? delay);
}
