import { ok } from 'node:assert';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { allReports, decideAll } from '../src/client/bulk.ts';
import { SagaClient } from '../src/client/client.ts';
import { drive, type Figures, median, rounded } from './load.ts';
import { Processes } from './processes.ts';
import { startOurs } from './servers.ts';
import { ourNoop4, stuck } from './targets.ts';

const CLI = 'dist/cli/main.js';
const BULK = 200;

/** What an operator waits for, in ms, and the host's memory, as one store grows. */
export async function interfaces(): Promise<Record<string, Figures>> {
  const processes = new Processes();
  try {
    const api = await startOurs(processes);
    const table: Record<string, Figures> = {};
    let [ended, open] = [0, 0];
    for (const [sagas, reports] of [
      [100, 100],
      [20_000, 100],
      [100_000, 10_000],
    ] as const) {
      await drive(ourNoop4(api, 'noop4-grouped'), { clients: 64, sagas: sagas - ended });
      await drive(stuck(api), { clients: 64, sagas: reports - open + BULK });
      [ended, open] = [sagas, reports];
      const figures = { memoryMiB: processes.memoryMiB(), ...(await timeInterfaces(api)) };
      table[`${sagas} sagas, ${reports} open reports`] = rounded(figures);
    }
    return table;
  } finally {
    await processes.stop();
  }
}

async function timeInterfaces(api: string): Promise<Figures> {
  const client = new SagaClient({ url: api });
  const some = (await allReports(client, { state: 'open' })).slice(0, BULK);
  const saga = (...args: string[]): Promise<unknown> => promisify(execFile)(process.execPath, [CLI, ...args]);
  return {
    retry200: await time(1, async () =>
      ok((await decideAll(client, some, 'retry')).every(({ outcome }) => outcome === 'resolved')),
    ),
    sagaList: await time(21, () => client.sagas()),
    reportList: await time(21, () => client.reports({ state: 'open' })),
    reportGroups: await time(21, () => client.reportGroups()),
    cliHelp: await time(5, () => saga('--help')),
    cliReports: await time(5, () => saga('reports', '--url', api)),
  };
}

async function time(times: number, work: () => Promise<unknown>): Promise<number> {
  const durations: number[] = [];
  while (durations.length < times) {
    const begin = performance.now();
    await work();
    durations.push(performance.now() - begin);
  }
  return median(durations);
}
