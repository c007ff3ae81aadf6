import { type ChildProcess, type ForkOptions, fork } from 'node:child_process';

/** Runs a module in a process that never outlives this one, however this one ends. */
export function forkTethered(module: string, options: ForkOptions = {}): ChildProcess {
  const execArgv = [...process.execArgv, '--import', import.meta.resolve('./tether.js')];
  return fork(module, { ...options, execArgv });
}
