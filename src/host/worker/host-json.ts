import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../log.ts';

const count = z.int().positive();

const HostJson = z.object({
  extensions: z
    .object({
      http: z.object({ routePrefix: z.string().default('api') }).prefault({}),
      durableTask: z
        .object({ maxConcurrentActivityFunctions: count.default(10 * availableParallelism()) })
        .prefault({}),
      serviceBus: z.object({ maxConcurrentCalls: count.default(16) }).prefault({}),
    })
    .prefault({}),
});

/** The settings of host.json that the embedded host obeys, with Azure's defaults. */
export type Settings = z.infer<typeof HostJson>['extensions'];

/** The nearest host.json above the app's main module. */
export function findHostJson(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  const candidate = join(folder, 'host.json');
  return existsSync(candidate) ? candidate : findHostJson(folder);
}

export function readSettings(hostJson: string | undefined): Settings {
  try {
    return HostJson.parse(hostJson ? JSON.parse(new TextDecoder().decode(readFileSync(hostJson))) : {}).extensions;
  } catch (error) {
    throw new Error(
      `${hostJson} is invalid: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`,
    );
  }
}
