import { randomUUID } from 'node:crypto';

/** The start time tells this process from an earlier one with its pid, which is the rule in a container. */
const THIS_PROCESS = `${process.pid}/${performance.timeOrigin}/`;

/** A name under which one broker takes its locks. */
export function newHolder(): string {
  return THIS_PROCESS + randomUUID();
}

export function hasDied(holder: string): boolean {
  const pid = Number.parseInt(holder, 10);
  if (pid === process.pid) return !holder.startsWith(THIS_PROCESS);
  try {
    process.kill(pid, 0); // Signal 0 only asks whether the process exists.
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
