import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Host, type HostOptions, startHost } from '../../host/index.ts';
import { findHostJson, readSettings } from '../../host/worker/host-json.ts';
import { DEFAULT_URL } from '../connection.ts';
import { messageOf } from '../exit.ts';
import { printable, say } from '../views/terminal.ts';
import type { LocalRun } from './settings.ts';

const URL_FILE = 'host.url';

export interface LocalHost extends Host {
  /** The URL with the app's route prefix. */
  readonly api: string;
}

/** Starts an app on the embedded host in this process, and leaves its URL in the data folder. */
export async function startLocally(
  { env, ...run }: LocalRun,
  app: Pick<HostOptions, 'entry' | 'alsoLoad' | 'log'>,
): Promise<LocalHost> {
  Object.assign(process.env, env);
  const host = await startHost({ ...run, ...app });
  const urlFile = join(run.dataDir, URL_FILE);
  await writeFile(urlFile, host.url);
  const api = new URL(readSettings(findHostJson(app.entry)).http.routePrefix, host.url).href.replace(/\/$/, '');
  return { ...host, api, stop: () => rm(urlFile, { force: true }).then(host.stop) };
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

export function announce({ api }: LocalHost, { dataDir }: LocalRun): void {
  const lines = [`API      ${api}`, `Console  ${api}/console`, `Data     ${printable(dataDir)}`];
  if (api !== `${DEFAULT_URL}/api`) lines.push(`For the command line, set SAGA_URL=${api} or add --url.`);
  say(`${lines.join('\n')}\nCtrl-C stops it.`);
}
