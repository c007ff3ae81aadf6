import { describe, expect, test } from 'vitest';
import { useCappedApp } from './capped.ts';
import { unstorable } from './values.ts';

const { shop, run } = useCappedApp();

describe.each(Object.entries(unstorable))('a result that is %s', (kind, [, reason]) => {
  test.each(['odd', 'odd-grouped', 'odd-choreographed', 'odd-remote', 'odd-transaction'])(
    'turns the saga %s back after one attempt',
    async (saga) => {
      expect(await run(saga, kind)).toMatchObject({
        state: 'compensated',
        cause: { step: 'odd', message: expect.stringMatching(reason) },
        steps: [{ state: 'compensated' }, { state: 'compensated', attempts: 1 }],
      });
    },
  );

  test('is reported when it comes past the pivot', async () => {
    const { id, state } = await run('odd-past-pivot', kind);

    expect(state).toBe('needs-review');
    expect((await shop.client.reports({ sagaId: id })).items).toMatchObject([
      { state: 'open', error: { message: expect.stringMatching(reason) } },
    ]);
  });

  test("turns the saga back as a refusal's details too", async () => {
    expect(await run('odd-refusal', kind)).toMatchObject({
      state: 'compensated',
      cause: { message: expect.stringContaining("The refusal's details") },
    });
  });
});

test('the step that takes the results together over their limit turns the saga back', async () => {
  expect(await run('overfull', null)).toMatchObject({
    state: 'compensated',
    cause: { step: 'e', message: expect.stringContaining('131072 bytes') },
  });
});
