import { defineConfig } from 'vitest/config';

// Apart from `npm test`, because these need the .NET SDK and the NuGet and npm registries.
export default defineConfig({
  test: {
    include: ['test/infra/**/*.test.ts'],
    globalSetup: 'test/infra/bicep.ts',
    // What @azure/functions says of each function when a test imports the app.
    onConsoleLog: (text) => !text.includes('test mode'),
    testTimeout: 120_000,
    hookTimeout: 600_000,
  },
});
