import { describe, expect } from 'vitest';
import { shows, test } from './support/fixtures.ts';

test('the page may not be framed or load anything, and is sent again only when it has changed', async ({ shop }) => {
  const url = `${shop.app.url}/api/console`;
  const { headers } = await fetch(url);
  const policy = headers.get('content-security-policy');
  expect(policy).toContain("default-src 'none'");
  expect(policy).toContain("frame-ancestors 'none'");
  expect(policy).not.toContain('unsafe');
  expect(headers.get('cache-control')).toBe('no-cache');

  const statusWith = async (etag: string) => (await fetch(url, { headers: { 'if-none-match': etag } })).status;
  expect(await statusWith(headers.get('etag') ?? '')).toBe(304);
  expect(await statusWith('"older"')).toBe(200);
});

test('no file can be asked for by name', async ({ shop }) => {
  for (const name of ['main.js', '..%2F..%2Fpackage.json']) {
    expect((await fetch(`${shop.app.url}/api/console/${name}`)).status).toBe(404);
  }
});

describe('under another route prefix', () => {
  test.override({ options: { entry: 'test/console/prefixed/main.ts' } });

  test.for(['/shop/v2/console', '/shop/v2/console/'])('%s finds the API', async (path, { page }) => {
    await page.goto(path);
    await shows(page.getByRole('main'), 'Nothing needs review');
  });
});
