import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { execaNode } from 'execa';

export interface Azurite {
  /** Resolves once Azurite is gone, for whatever reason. */
  readonly ended: Promise<undefined>;
  stop(): Promise<void>;
}

const DEFAULT_PORTS = { blob: '10000', queue: '10001', table: '10002' };

// Azurite then saves and stops when this process lets go of it, also by being killed. Windows has no signal for that.
const STOP_WITH_PARENT = `data:text/javascript,process.on('disconnect', () => process.emit('SIGTERM') || process.exit())`;

/** Starts Azurite on the ports that a connection string in `settings` names, or else on its usual ones. */
export async function startAzurite(location: string, settings: string): Promise<Azurite> {
  const addresses = Object.entries(DEFAULT_PORTS).flatMap(([service, usual]) => {
    const port = new RegExp(`${service}Endpoint=http://127\\.0\\.0\\.1:(\\d+)`, 'i').exec(settings)?.[1] ?? usual;
    return [`--${service}Host`, '127.0.0.1', `--${service}Port`, port];
  });
  const azurite = execaNode(
    createRequire(import.meta.url).resolve('azurite/dist/src/azurite.js'),
    ['--location', location, '--silent', '--disableTelemetry', '--skipApiVersionCheck', ...addresses],
    // Detached, so that Ctrl-C doesn't reach it: the Functions host has leases to give back first.
    { nodeOptions: ['--import', STOP_WITH_PARENT], detached: true, stderr: 'inherit', reject: false },
  );
  const ended = azurite.then(() => undefined);
  const stop = async (): Promise<void> => {
    if (azurite.connected) azurite.disconnect();
    await ended;
  };

  // The table service is the last to start.
  for await (const line of createInterface(azurite.stdout)) {
    if (line.includes('Table service is successfully listening')) return { ended, stop };
  }
  throw new Error('Azurite did not start. If its ports are taken, name others in AzureWebJobsStorage.');
}
