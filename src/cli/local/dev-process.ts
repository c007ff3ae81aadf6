// The process in which `saga dev` runs an app.
import { glob } from 'tinyglobby';
import { exitCodes, messageOf } from '../exit.ts';
import { printable, tell } from '../views/terminal.ts';
import { announce, startLocally, whatIsTaken } from './serve.ts';
import { type HostFlags, localRunOf } from './settings.ts';

export interface DevOptions {
  readonly flags: HostFlags;
  /** As in package.json, where Azure Functions allows a glob. */
  readonly main: string;
}

/** `taken`: another program has the port or the data folder, which no change to the app would mend. */
export type DevReport = { readonly port: number } | 'taken';

const { flags, main }: DevOptions = JSON.parse(process.argv[2] ?? '');

try {
  const [entry, ...alsoLoad] = (await glob(main, { absolute: true })).sort();
  if (!entry) throw new Error(`No file matches "${main}", the "main" of package.json.`);
  const run = localRunOf(flags);
  const host = await startLocally(run, { entry, alsoLoad });
  process.send?.({ port: Number(new URL(host.url).port) } satisfies DevReport);
  announce(host, run);
} catch (error) {
  // Anything else is the app's own error, which Node prints best: with the line of code.
  if (!whatIsTaken(error)) throw error;
  tell(`error: ${printable(messageOf(error))}`);
  process.exitCode = exitCodes.failed;
  process.send?.('taken' satisfies DevReport);
}
