import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pRetry from 'p-retry';

/** One contender's server-side processes and their data folder. Linux only: memory is read from /proc. */
export class Processes {
  readonly dir = mkdtempSync(join(tmpdir(), 'saga-bench-'));
  readonly #children: ChildProcess[] = [];
  #output = '';

  constructor() {
    // PostgreSQL runs as another user when the benchmark runs as root.
    chmodSync(this.dir, 0o777);
  }

  start(command: string, args: readonly (string | number)[], { env, ...options }: SpawnOptions = {}): ChildProcess {
    const bare = { PATH: process.env.PATH, HOME: this.dir, NODE_ENV: 'production', DO_NOT_TRACK: '1' };
    const child = spawn(command, args.map(String), { cwd: this.dir, env: { ...bare, ...env }, ...options });
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on('data', (chunk) => {
        this.#output = (this.#output + chunk).slice(-4000);
      });
    }
    this.#children.push(child);
    return child;
  }

  async until(ready: () => unknown): Promise<void> {
    await pRetry(ready, { retries: 600, factor: 1, minTimeout: 100 }).catch((error) => {
      throw new Error(`${error}\n${this.#output}`);
    });
  }

  listening(port: number): Promise<void> {
    return this.until(async () => {
      const socket = connect(port, '127.0.0.1');
      await once(socket, 'connect').finally(() => socket.destroy());
    });
  }

  /** Proportional set size, which counts pages that processes share, as PostgreSQL's do, once. */
  memoryMiB(): number {
    const pids = this.#children.flatMap(({ pid }) => withDescendants(String(pid)));
    const kilobytes = pids.map((pid) => Number(/^Pss:\s+(\d+)/m.exec(readProc(`${pid}/smaps_rollup`))?.[1] ?? 0));
    return kilobytes.reduce((sum, each) => sum + each, 0) / 1024;
  }

  async stop(): Promise<void> {
    const running = this.#children.filter((child) => child.exitCode === null && child.signalCode === null);
    const closed = running.map((child) => once(child, 'close'));
    for (const { pid } of running)
      for (const each of withDescendants(String(pid))) process.kill(Number(each), 'SIGKILL');
    await Promise.all(closed);
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

function withDescendants(pid: string): string[] {
  const children = readProc(`${pid}/task/${pid}/children`).split(' ').filter(Boolean);
  return [pid, ...children.flatMap(withDescendants)];
}

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return ''; // The process has ended.
  }
}
