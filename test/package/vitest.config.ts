import { defineConfig } from 'vitest/config';

// These install from the npm registry, so they are not part of `npm test`.
export default defineConfig({
  test: { include: ['test/package/*.check.ts'], testTimeout: 600_000, fileParallelism: false },
});
