import { describe, expect, test } from 'vitest';
import { brokers, FOREVER, idsOf, receiveAll, receiveOne, sendAll } from './brokers.ts';

describe.each(brokers)('messages in $name', ({ use }) => {
  const subject = use();

  test.each([
    ['JSON', { id: 'a', body: '{ "text": "é😀" }' }],
    ['other text', { id: 'a/b?\0é', body: 'not\0JSON' }],
    ['nothing', { id: 'a', body: '' }],
    ['the most that fits', { id: '語'.repeat(128), body: 'x'.repeat(255 * 1024) }],
  ])('a message of %s arrives as it was sent', async (_, message) => {
    await subject.queue.send(message);
    expect(await subject.queue.peek(1)).toEqual([message]);
    expect(await receiveOne(subject.queue)).toMatchObject(message);
  });

  test('a receive takes the oldest up to its maximum, and does not wait for more', async () => {
    await sendAll(subject.queue, 'a', 'b', 'c');
    expect(idsOf(await receiveAll(subject.queue, 2))).toEqual(['a', 'b']);
    expect(idsOf(await subject.queue.receive({ max: 10, waitMs: FOREVER }))).toEqual(['c']);
    expect(await subject.queue.receive({ max: 10, waitMs: 0 })).toEqual([]);
  });

  test('a waiting receive gets what is sent later', async () => {
    const waiting = receiveOne(subject.queue);
    await subject.queue.peek(1);
    await sendAll(subject.open().queue('work'), 'a');
    expect((await waiting).id).toBe('a');
  });

  test('receives that compete get each message once', async () => {
    const ids = Array.from({ length: 30 }, (_, at) => `${at}`);
    const queues = [subject.queue, subject.queue, subject.open().queue('work')];
    const received = Promise.all(queues.map((queue) => receiveAll(queue, 10)));
    await Promise.all(ids.map((id) => sendAll(subject.queue, id)));
    expect(idsOf((await received).flat()).sort()).toEqual(ids.sort());
  });

  test('an aborted receive returns nothing, and keeps no later message from the next', async () => {
    await subject.queue.receive({ max: 1, waitMs: 0 });
    const leaving = new AbortController();
    const left = subject.queue.receive({ max: 1, waitMs: FOREVER, signal: leaving.signal });
    await subject.queue.peek(1);
    leaving.abort();
    expect(await left).toEqual([]);
    await sendAll(subject.queue, 'a');
    expect((await receiveOne(subject.queue)).id).toBe('a');
  });

  test('closing ends a waiting receive, and refuses later calls', async () => {
    await subject.queue.receive({ max: 1, waitMs: 0 });
    const waiting = subject.queue.receive({ max: 1, waitMs: FOREVER });
    await subject.queue.peek(1);
    await subject.broker.close();
    expect(await waiting).toEqual([]);
    await expect(receiveOne(subject.queue)).rejects.toThrow('closed');
    await expect(sendAll(subject.queue, 'a')).rejects.toThrow('closed');
  });

  test('an id that a queue has seen is dropped, even once completed', async () => {
    await sendAll(subject.queue, 'a', 'a');
    await (await receiveOne(subject.queue)).complete();
    await sendAll(subject.queue, 'a');
    await sendAll(subject.broker.queue('other'), 'a');
    expect(await subject.queue.peek(10)).toEqual([]);
    expect(idsOf(await subject.broker.queue('other').peek(10))).toEqual(['a']);
  });

  test('a delayed message waits for its time, and holds up no other', async () => {
    const sentAt = Date.now();
    await subject.queue.send({ id: 'much later', body: '{}', delayMs: FOREVER });
    await subject.queue.send({ id: 'soon', body: '{}', delayMs: 200 });
    expect(idsOf(await subject.queue.receive({ max: 10, waitMs: FOREVER }))).toEqual(['soon']);
    expect(Date.now()).toBeGreaterThanOrEqual(sentAt + 200);
  });

  test('a peek starts from the oldest each time, and shows locked messages', async () => {
    const ids = Array.from({ length: 300 }, (_, at) => `${at}`);
    await sendAll(subject.queue, ...ids);
    await receiveOne(subject.queue);
    const peeks = await Promise.all([2, 2, 1000].map((max) => subject.queue.peek(max)));
    expect(peeks.map(idsOf)).toEqual([['0', '1'], ['0', '1'], ids]);
    expect((await receiveOne(subject.queue)).id).toBe('1');
  });

  test.each([
    ['at most 256 KB', { id: 'a', body: 'é'.repeat(128 * 1024) }],
    ['1 to 128 characters, not 129', { id: 'a'.repeat(129), body: '{}' }],
    ['1 to 128 characters, not 0', { id: '', body: '{}' }],
    ['finite number', { id: 'a', body: '{}', delayMs: Number.NaN }],
  ])('a message is refused with "%s"', async (error, message) => {
    await expect(subject.queue.send(message)).rejects.toThrow(error);
    expect(await subject.queue.peek(1)).toEqual([]);
  });

  test('asking for no messages is refused', async () => {
    await expect(subject.queue.peek(0)).rejects.toThrow('above 0');
    await expect(subject.queue.receive({ max: 0, waitMs: 0 })).rejects.toThrow('above 0');
  });

  test('an aborted signal sends nothing', async () => {
    const signal = AbortSignal.abort(new Error('too late'));
    await expect(subject.queue.send({ id: 'a', body: '{}' }, signal)).rejects.toThrow('too late');
    await expect(subject.queue.peek(1, signal)).rejects.toThrow('too late');
    expect(await subject.queue.peek(1)).toEqual([]);
  });
});
