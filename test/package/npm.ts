import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { launch, type Running, scratch } from '../cli/terminal.ts';

const env = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };

/** Runs a command that must succeed, and gives its output. */
export async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await launch(command, args, { cwd, env }).ended;
  expect(code, `${command} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** `--no` keeps npx from fetching a stranger's package, should the command be missing. */
export function npx(cwd: string, ...args: string[]): Promise<string> {
  return run(cwd, 'npx', '--no', '--', ...args);
}

/** Not through npx, which would leave it running when the test kills that. */
export function serve(cwd: string, command: 'shop' | 'dev'): Running {
  return launch(join(cwd, 'node_modules/.bin/saga'), [command, '--port', '0'], { cwd });
}

/** The work tree as a fresh clone of it would be, uncommitted changes included. */
export async function freshCheckout(): Promise<string> {
  const folder = await scratch();
  const files = await run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter(existsSync)) await cp(file, join(folder, file));
  await run(folder, 'git', 'init');
  await run(folder, 'git', 'add', '.');
  await run(folder, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'Copy');
  return folder;
}

/** A new folder with the package, and any others, installed in it. */
export async function appWith(...packages: string[]): Promise<string> {
  const app = await scratch({ 'package.json': '{}' });
  await run(app, 'npm', 'install', ...packages);
  return app;
}

/** Builds and packs this checkout. */
export async function tarball(): Promise<string> {
  const folder = await scratch();
  const output = await run('.', 'npm', 'pack', '--silent', '--pack-destination', folder);
  return join(folder, String(output.trim().split('\n').at(-1)));
}
