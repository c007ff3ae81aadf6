import { describe, expect, test } from 'vitest';
import { brokers, idsOf, receiveAll, receiveOne, sendAll } from './brokers.ts';

describe.each(brokers)('settling in $name', ({ use }) => {
  const subject = use();

  test('deliveries settled at once each meet their own fate', async () => {
    await sendAll(subject.queue, 'a', 'b', 'c', 'd', 'e');
    const [a, b, c, d, e] = await receiveAll(subject.queue, 5);
    await Promise.all([a?.complete(), b?.abandon(), c?.complete(), d?.deadLetter('not "JSON"'), e?.abandon()]);
    expect(idsOf(await subject.queue.peek(10))).toEqual(['b', 'e']);
    expect(idsOf(await receiveAll(subject.queue, 2))).toEqual(['b', 'e']);
    expect(await subject.queue.deadLetters.peek(10)).toEqual([{ id: 'd', body: '{}', deadLetterReason: 'not "JSON"' }]);
  });

  test('the tenth failed delivery makes a dead letter, which stays until it is completed', async () => {
    const { queue } = subject;
    await sendAll(queue, 'a');
    for (let round = 0; round < 10; round++) await (await receiveOne(queue)).abandon();
    expect(await queue.peek(1)).toEqual([]);
    for (let round = 0; round < 11; round++) await (await receiveOne(queue.deadLetters)).abandon();
    const deadLetter = await receiveOne(queue.deadLetters);
    expect(deadLetter).toMatchObject({ id: 'a', deadLetterReason: 'MaxDeliveryCountExceeded' });
    await deadLetter.complete();
    expect(await queue.deadLetters.peek(1)).toEqual([]);
  });

  test('a delivery is settled once', async () => {
    await sendAll(subject.queue, 'a');
    const first = await receiveOne(subject.queue);
    await first.abandon();
    await receiveOne(subject.queue);
    await expect(first.complete()).rejects.toThrow();
    expect(idsOf(await subject.queue.peek(1))).toEqual(['a']);
  });

  test('the locks of a closed broker are freed', async () => {
    await sendAll(subject.queue, 'a');
    await receiveOne(subject.queue);
    await subject.broker.close();
    expect((await receiveOne(subject.open().queue('work'))).id).toBe('a');
  });
});

describe.each(brokers)('short locks in $name', ({ use }) => {
  const subject = use({ lockMs: 50 });

  test('a message whose lock expires comes again, and its first delivery cannot be settled', async () => {
    await sendAll(subject.queue, 'a');
    const first = await receiveOne(subject.queue);
    expect((await receiveOne(subject.queue)).id).toBe('a');
    await expect(first.complete()).rejects.toThrow(/lock.*expired/);
    expect(idsOf(await subject.queue.peek(1))).toEqual(['a']);
  });

  test('expired locks count as deliveries', async () => {
    await sendAll(subject.queue, 'a');
    for (let round = 0; round < 10; round++) await receiveOne(subject.queue);
    expect((await receiveOne(subject.queue.deadLetters)).id).toBe('a');
  });
});
