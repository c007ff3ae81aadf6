import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { writeFiles } from '../cli/terminal.ts';
import { appWith, freshCheckout, npx, run, serve, tarball } from './npm.ts';

const consumer = `
import { defineSaga } from 'durable-sagas';
import { runSaga } from 'durable-sagas/testing';
import { z } from 'zod';

const saga = defineSaga('sum', { input: z.object({ n: z.number() }) })
  .step('add', { run: ({ input }) => input.n + 1 })
  // @ts-expect-error There is no such step.
  .step('peek', { run: ({ results }) => results.later });
runSaga(saga, { input: { n: 1 } }).then(({ status }) => console.log(status.state, status.steps[0].result));
`;

// The oldest peers in range, and the compiler that existing apps have.
const ownPackages = ['@azure/functions@4.14.0', 'durable-functions@3.5.0', 'typescript@5', '@types/node@20', 'zod@4'];

test.each([
  ['a tarball', tarball],
  ['a git URL', async () => `git+${pathToFileURL(await freshCheckout())}`],
])('installed from %s, it has its demo, console, command line and types', async (_, source) => {
  const app = await appWith(await source(), ...ownPackages);
  const copies = await run(app, 'npm', 'ls', '--parseable', '@azure/functions', 'durable-functions');
  expect(copies.trim().split('\n')).toHaveLength(2);

  const demo = await npx(app, 'saga', 'demo');
  expect(demo).toContain('npx saga shop');
  const url = await serve(app, 'shop').prints(/API +(\S+)\n/);
  const page = await fetch(`${url}/console`);
  expect([page.status, await page.text()]).toEqual([200, expect.stringContaining('<script')]);
  const report = String(/reports retry (\w+)/.exec(demo)?.[1]);
  expect(await npx(app, 'saga', 'reports', 'retry', report, '--url', url)).toMatch(/-3 compensated/);

  const builds = [
    ['nodenext', 'esm.mts', 'esm.mjs'],
    ['node16', 'cjs.cts', 'cjs.cjs'],
    ['commonjs', 'classic.ts', 'classic.js'],
  ] as const;
  for (const [module, file, built] of builds) {
    await writeFiles(app, { [file]: consumer });
    await npx(app, 'tsc', '--strict', '--skipLibCheck', '--target', 'es2022', '--module', module, file);
    expect(await run(app, process.execPath, built)).toMatch(/completed .*2/);
  }
});

test('npm ci --omit=dev succeeds, and installs the peers as the lockfile pins them', async () => {
  const checkout = await freshCheckout();
  await run(checkout, 'npm', 'ci', '--omit=dev');
  const read = async (path: string) => JSON.parse(await readFile(join(checkout, path), 'utf8'));
  const { packages } = await read('package-lock.json');
  for (const peer of ['node_modules/@azure/functions', 'node_modules/durable-functions']) {
    expect((await read(`${peer}/package.json`)).version).toBe(packages[peer].version);
  }
  expect(existsSync(join(checkout, 'node_modules/typescript'))).toBe(false);
});
