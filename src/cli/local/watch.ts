import { once } from 'node:events';
import { normalize, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch } from 'chokidar';
import { messageOf } from '../exit.ts';
import { printable, tell } from '../views/terminal.ts';

export interface Sources {
  readonly main: string;
  readonly isBuilt: boolean;
  readonly dataDir: string;
}

const CODE_OR_SETTINGS = /\.([cm]?[jt]sx?|json)$/;
const TYPESCRIPT_SOURCE = /(?<!\.d)\.[cm]?tsx?$/;

/** Saving several files, or one in several writes, makes one reload. */
const SETTLE_MS = 100;

/** Gives a function that waits for a change in the working directory since its last call, and names a changed file. */
export async function watchSources({ main, isBuilt, dataDir }: Sources): Promise<() => Promise<string>> {
  const [top, ...below] = normalize(main).split(sep);
  const output = below.length > 0 ? `${top}${sep}` : '';
  // What the build writes must not start the next build.
  const isWritten = (path: string): boolean => isBuilt && path.startsWith(output) && !TYPESCRIPT_SOURCE.test(path);

  const root = process.cwd();
  const watcher = watch('.', {
    cwd: root,
    ignoreInitial: true,
    ignored: (path) => resolve(path) === dataDir || /[\\/](node_modules$|\.)/.test(resolve(path).slice(root.length)),
  });
  let changed: string | undefined;
  let wake = (): void => {};
  watcher.on('error', (error) => tell(`Some changes may go unseen: ${printable(messageOf(error))}`));
  watcher.on('all', (_event, path) => {
    if (!CODE_OR_SETTINGS.test(path) || isWritten(path)) return;
    changed = path;
    wake();
  });
  await once(watcher, 'ready');

  return async () => {
    while (changed === undefined) await new Promise<void>((resolve) => (wake = resolve));
    await sleep(SETTLE_MS);
    const path = changed;
    changed = undefined;
    return path;
  };
}
