import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { exitCodes, UsageError } from '../exit.ts';
import { readManifest } from '../manifest.ts';
import { printable, tell } from '../views/terminal.ts';
import { forkTethered } from './child.ts';
import type { DevOptions, DevReport } from './dev-process.ts';
import { type HostFlags, localRunOf } from './settings.ts';
import { watchSources } from './watch.ts';

const DEV_PROCESS = fileURLToPath(import.meta.resolve('./dev-process.js'));

/** Apart from the shop's, whose host would take this app's sagas for ones whose steps are gone. */
const DATA_DIR = '.data/dev';

/** Serves the function app in the working directory. A process can load an app once, so each reload is a new one. */
export async function dev(given: HostFlags): Promise<never> {
  const { main, scripts } = existsSync('package.json') ? readManifest('.') : {};
  if (!main) throw new UsageError('Run it in a function app: a folder whose package.json has a "main".');
  const isBuilt = scripts?.build !== undefined;
  const { dataDir } = localRunOf(given, DATA_DIR);
  const nextChange = await watchSources({ main, isBuilt, dataDir });
  let flags = { ...given, data: dataDir };
  let host: ChildProcess | undefined;

  for (;;) {
    if (!isBuilt || (await build())) {
      await end(host);
      host = launch({ flags, main }, (report) => {
        if (report === 'taken') process.exit(exitCodes.failed);
        flags = { ...flags, port: report.port };
      });
    } else {
      tell(`The build failed${isRunning(host) ? ', so the last good one goes on serving' : ''}. Waiting for a change.`);
    }
    tell(`${printable(await nextChange())} has changed. Reloading.`);
  }
}

async function build(): Promise<boolean> {
  const [code] = await once(spawn('npm run --silent build', { shell: true, stdio: 'inherit' }), 'exit');
  return code === 0;
}

function launch(options: DevOptions, onReport: (report: DevReport) => void): ChildProcess {
  const child = forkTethered(DEV_PROCESS, [JSON.stringify(options)]);
  child.on('message', onReport);
  child.on('exit', () => child.killed || tell('The app has stopped. Waiting for a change.'));
  return child;
}

/** As abrupt as a crash, which sagas are made to survive, and which no stuck step can delay. */
async function end(host: ChildProcess | undefined): Promise<void> {
  if (isRunning(host) && host.kill('SIGKILL')) await once(host, 'exit');
}

function isRunning(host: ChildProcess | undefined): host is ChildProcess {
  return host?.exitCode === null && host.signalCode === null;
}
