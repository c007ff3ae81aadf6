import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Host, type HostOptions, startHost } from '../../host/index.ts';
import { DEFAULT_URL } from '../connection.ts';
import { messageOf } from '../exit.ts';
import { printable, say } from '../views/terminal.ts';
import type { LocalRun } from './settings.ts';

const URL_FILE = 'host.url';

/** Starts an app on the embedded host in this process, and leaves its URL in the data folder. */
export async function startLocally({ env, ...run }: LocalRun, app: Pick<HostOptions, 'entry' | 'log'>): Promise<Host> {
  Object.assign(process.env, env);
  const host = await startHost({ ...run, ...app });
  const urlFile = join(run.dataDir, URL_FILE);
  await writeFile(urlFile, host.url);
  return { ...host, stop: () => rm(urlFile, { force: true }).then(host.stop) };
}

/** Where a data folder's host listens. After a crash the answer is stale: only the folder's lock tells that it runs. */
export function urlOfHost(dataDir: string): Promise<string | undefined> {
  return readFile(join(dataDir, URL_FILE), 'utf8').catch(() => undefined);
}

/** Whether a host failed to start because another program has its port or its data folder. */
export function whatIsTaken(error: unknown): 'port' | 'folder' | undefined {
  if (messageOf(error).startsWith('Another host is using')) return 'folder';
  return /^Port \d+ is in use/.test(messageOf(error)) ? 'port' : undefined;
}

export function announce({ url }: Host, { dataDir }: LocalRun): void {
  const lines = [`API      ${url}/api`, `Console  ${url}/api/console`, `Data     ${printable(dataDir)}`];
  if (url !== DEFAULT_URL) lines.push(`For the command line, set SAGA_URL=${url} or add --url.`);
  say(`${lines.join('\n')}\nCtrl-C stops it.`);
}
