import { afterAll, beforeAll, expect } from 'vitest';
import { type App, type AppOptions, startApp } from '../support/app.ts';

export const patiently = { timeout: 30_000 };

export function entryOf(file: string): URL {
  return new URL(`apps/${file}`, import.meta.url);
}

/** Runs an app of `apps/` for the tests of the present file or suite. */
export function useApp(file: string, options: Partial<AppOptions> = {}) {
  let app: App;
  beforeAll(async () => {
    app = await startApp({ entry: entryOf(file), ...options });
  });
  afterAll(() => app?.stop());
  return { app: () => app, call: (path: string, init?: RequestInit) => fetch(app.url + path, init) };
}

export async function outputOf({ durable }: App, id: string): Promise<unknown> {
  await expect.poll(async () => (await durable.getStatus(id)).runtimeStatus, patiently).toMatch(/Completed|Failed/);
  return (await durable.getStatus(id)).output;
}

export async function expectProblem(answer: Promise<Response>, status: number, detail: string) {
  const response = await answer;
  expect([response.status, response.headers.get('content-type')]).toEqual([status, 'application/problem+json']);
  expect(await response.json()).toMatchObject({ status, detail: expect.stringContaining(detail) });
}
