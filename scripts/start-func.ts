// Runs a finished build on Core Tools and Azurite, until Ctrl-C or until either ends.
// Usage: npm run start:func [-- ARGUMENTS OF func start]
import { existsSync } from 'node:fs';
import { copyFile, readFile } from 'node:fs/promises';
import { execa } from 'execa';
import { startAzurite } from './azurite.ts';

const SETTINGS = 'local.settings.json';
const SAMPLE = 'local.settings.sample.json';
const FIRST_ON_LOOPBACK = '4.14.0';

const run = execa({ env: { FUNCTIONS_CORE_TOOLS_TELEMETRY_OPTOUT: '1' }, reject: false });

async function checkCoreTools(): Promise<void> {
  const { failed, stdout: version } = await run('func', ['--version']);
  if (failed) {
    throw new Error(
      'This needs Azure Functions Core Tools: npm install --global azure-functions-core-tools@4\n' +
        '`npm start` runs the same app without them.',
    );
  }
  if (version.localeCompare(FIRST_ON_LOOPBACK, 'en', { numeric: true }) < 0) {
    console.warn(
      `Core Tools ${version} listen on every network interface, and ask for no key. ` +
        `From ${FIRST_ON_LOOPBACK} they listen on 127.0.0.1 only.`,
    );
  }
}

async function readSettings(): Promise<string> {
  if (!existsSync(SETTINGS)) {
    await copyFile(SAMPLE, SETTINGS);
    console.log(`Made ${SETTINGS} from ${SAMPLE}.`);
  }
  return readFile(SETTINGS, 'utf8');
}

/** Returns the exit code. */
async function startFunc(args: readonly string[]): Promise<number> {
  await checkCoreTools();
  const azurite = await startAzurite('.data/func/azurite', await readSettings());

  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stopping.abort());
  const func = run('func', ['start', ...args], {
    stdio: 'inherit',
    cancelSignal: stopping.signal,
    forceKillAfterDelay: 15_000,
  });

  const result = await Promise.race([func, azurite.ended]);
  const interrupted = stopping.signal.aborted;
  stopping.abort();
  await func;
  await azurite.stop();
  if (!result) throw new Error('Azurite ended, so func was stopped too.');
  return interrupted ? 0 : (result.exitCode ?? 1);
}

process.exitCode = await startFunc(process.argv.slice(2)).catch((error: Error) => {
  console.error(error.message);
  return 1;
});
