import { defineConfig } from 'vitest/config';

// Apart from `npm test`, which needs no browser.
export default defineConfig({
  test: {
    include: ['test/console/**/*.test.ts'],
    // Each file runs an app and a browser.
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
