// `func` is a stand-in here; Azurite is real.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execaNode } from 'execa';
import getPort from 'get-port';
import { describe, expect, onTestFinished, test, vi } from 'vitest';

const tsx = createRequire(import.meta.url).resolve('tsx');
const patiently = { timeout: 90_000 };

/** A folder with sample settings that name free ports. It is also the whole PATH, so no real `func` is found. */
async function createProject() {
  const folder = await mkdtemp(join(tmpdir(), 'start-func-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = (name: string) => join(folder, name);

  const ports = [await getPort(), await getPort(), await getPort()];
  const urls = ports.map((port) => `http://127.0.0.1:${port}`);
  const storage = ['Blob', 'Queue', 'Table'].map((service, i) => `${service}Endpoint=${urls[i]}`).join(';');
  const sample = JSON.stringify({ Values: { AzureWebJobsStorage: storage } });
  await writeFile(file('local.settings.sample.json'), sample);
  const standIn = `exec '${process.execPath}' --import '${tsx}' '${resolve('test/infra/func-stand-in.ts')}' "$@"`;
  await writeFile(file('func'), `#!/bin/sh\n${standIn}\n`, { mode: 0o755 });

  function start(env: Record<string, string> = {}, args: string[] = []) {
    const script = execaNode(resolve('scripts/start-func.ts'), args, {
      cwd: folder,
      env: { PATH: folder, ...env },
      extendEnv: false,
      nodeOptions: ['--import', tsx],
      detached: true,
      all: true,
      reject: false,
    });
    let output = '';
    script.stdout.on('data', (text) => (output += text));
    // To the whole process group, as a terminal sends it.
    const signal = (name: NodeJS.Signals) => void process.kill(-Number(script.pid), name);
    onTestFinished(() => (script.exitCode === null && !script.signalCode ? signal('SIGKILL') : undefined));
    return { script, signal, started: () => vi.waitUntil(() => output.includes('func start'), patiently) };
  }

  const azuriteIsUp = async () => (await Promise.allSettled(urls.map((url) => fetch(url)))).some((it) => 'value' in it);
  return { file, ports, sample, start, azuriteIsUp };
}

describe.skipIf(process.platform === 'win32')('start:func', () => {
  test('makes the settings, and runs func without telemetry once Azurite is up', async () => {
    const { file, sample, start } = await createProject();
    const { all, exitCode } = await start({ FUNC_EXIT_CODE: '0' }, ['--port', '7100']).script;
    expect(all).toContain('func start --port 7100 optOut=1 endpoints=3');
    expect(all).not.toContain('every network interface');
    expect(exitCode).toBe(0);
    expect(await readFile(file('local.settings.json'), 'utf8')).toBe(sample);
  });

  test('keeps settings that exist', async () => {
    const { file, sample, start } = await createProject();
    await writeFile(file('local.settings.json'), `${sample} // mine`);
    await start({ FUNC_EXIT_CODE: '0' }).script;
    expect(await readFile(file('local.settings.json'), 'utf8')).toContain('// mine');
  });

  test('stops func and then Azurite on Ctrl-C', async () => {
    const { start, azuriteIsUp } = await createProject();
    const { script, signal, started } = start();
    await started();
    signal('SIGINT');
    expect(await script).toMatchObject({ exitCode: 0, all: expect.stringContaining('stopping endpoints=3') });
    expect(await azuriteIsUp()).toBe(false);
  });

  test('leaves no Azurite behind when it is killed', async () => {
    const { start, azuriteIsUp } = await createProject();
    const { script, signal, started } = start();
    await started();
    signal('SIGKILL');
    await script;
    await expect.poll(azuriteIsUp, patiently).toBe(false);
  });

  test('stops Azurite when func fails, and passes its exit code on', async () => {
    const { start, azuriteIsUp } = await createProject();
    expect(await start({ FUNC_EXIT_CODE: '3' }).script).toMatchObject({ exitCode: 3 });
    expect(await azuriteIsUp()).toBe(false);
  });

  test("doesn't run func when a port of Azurite's is taken", async () => {
    const { ports, start } = await createProject();
    const server = createServer().listen(ports[1], '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const { all, exitCode } = await start().script;
    expect(all).toMatch(/EADDRINUSE.*Azurite did not start/s);
    expect(all).not.toContain('func start');
    expect(exitCode).toBe(1);
  });

  test('warns of Core Tools that listen on every interface', async () => {
    const { start } = await createProject();
    const { stderr } = await start({ FUNC_VERSION: '4.2.1', FUNC_EXIT_CODE: '0' }).script;
    expect(stderr).toContain('Core Tools 4.2.1 listen on every network interface');
  });

  test('says how to get Core Tools, and starts nothing without them', async () => {
    const { file, start } = await createProject();
    await rm(file('func'));
    const { stderr, exitCode } = await start().script;
    expect(stderr).toContain('npm install --global azure-functions-core-tools@4');
    expect([exitCode, existsSync(file('.data'))]).toEqual([1, false]);
  });
});
