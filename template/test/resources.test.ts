import { expect, test, vi } from 'vitest';
import listed from '../infra/resources.json' with { type: 'json' };

test('infra/resources.json lists the containers and queues that the app needs', async () => {
  // With no host to register with, @azure/functions warns once for each function.
  vi.spyOn(console, 'warn').mockReturnValue();
  const { resources } = await import('../src/main.ts');
  expect(listed).toEqual(resources);
}, 60_000);
