import { ServiceBusClient } from '@azure/service-bus';
import { afterEach, expect, test, vi } from 'vitest';
import { idsOf, receiveOne, sendAll, useServiceBus } from './brokers.ts';

const subject = useServiceBus();

/** The first call after an outage may be the one that finds the old connection stuck. */
const eventually = <T>(call: () => Promise<T>) => vi.waitFor(call, { timeout: 30_000 });

const clients: ServiceBusClient[] = [];
afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

function connectDirectly() {
  const client = new ServiceBusClient(subject.azure.bus.connectionString);
  clients.push(client);
  return client;
}

test('a body travels as UTF-8 bytes in a data section, marked as JSON', async () => {
  await subject.queue.send({ id: 'a', body: '"é"' });
  const [message] = await connectDirectly().createReceiver('work', { skipParsingBodyAsJson: true }).peekMessages(1);
  expect(message).toMatchObject({
    messageId: 'a',
    contentType: 'application/json',
    body: Buffer.from('"é"'),
    _rawAmqpMessage: { bodyType: 'data' },
  });
});

test.each([
  ['data', Buffer.from([0x61, 0xff]), 'a\ufffd'],
  ['value', 'plain text', 'plain text'],
  ['value', { a: 1 }, '{"a":1}'],
  ['value', 7, '7'],
  ['value', null, ''],
  ['value', Buffer.from('bytes'), 'bytes'],
  ['sequence', [1, 'two'], '[1,"two"]'],
] as const)('a foreign %s body of %j is received as text', async (bodyType, body, text) => {
  await connectDirectly().createSender('work').sendMessages({ bodyType, body });
  expect(await receiveOne(subject.queue)).toMatchObject({ id: '', body: text });
});

test('a foreign id that is not text becomes text', async () => {
  const messages = [7, Buffer.alloc(16, 0xab)].map((messageId) => ({ messageId, body: {} }));
  await connectDirectly().createSender('work').sendMessages(messages);
  expect(idsOf(await subject.queue.peek(2))).toEqual(['7', 'ab'.repeat(16)]);
});

test.each(['before', 'after'])('calls fail in an outage that begins %s first use, and then work', async (when) => {
  const { queue, azure } = subject;
  if (when === 'after') await Promise.all([sendAll(queue, 'a'), queue.peek(1), queue.receive({ max: 1, waitMs: 0 })]);
  azure.bus.setDown(true);
  await Promise.all([
    expect(sendAll(queue, 'a')).rejects.toThrow(/^Service Bus could not send to "work": ./),
    expect(queue.peek(1)).rejects.toThrow(/^Service Bus could not peek at "work": ./),
  ]);
  azure.bus.setDown(false);
  await eventually(() => sendAll(queue, 'a'));
  expect(idsOf(await eventually(() => queue.peek(10)))).toEqual(['a']);
  expect((await receiveOne(queue)).id).toBe('a');
});

test('a lock is lost with its connection, and the message comes again', async () => {
  const { queue, azure } = subject;
  await sendAll(queue, 'a');
  const first = await receiveOne(queue);

  azure.bus.setDown(true);
  await eventually(() => expect(queue.receive({ max: 1, waitMs: 0 })).rejects.toThrow('could not receive'));
  azure.bus.setDown(false);
  await eventually(() => queue.peek(1));
  await expect(first.complete()).rejects.toThrow('could not settle');
  await (await receiveOne(queue)).complete();
  expect(await queue.peek(1)).toEqual([]);
});

test('a connection that has gone silent fails one call, and is replaced', async () => {
  const { queue, azure } = subject;
  await sendAll(queue, 'a');
  azure.bus.freezeConnections();
  await expect(sendAll(queue, 'b')).rejects.toThrow('did not answer in time');
  await sendAll(queue, 'c');
  expect(idsOf(await queue.peek(10))).toEqual(['a', 'c']);
});
