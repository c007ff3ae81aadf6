import type { ServiceBusMessage, ServiceBusReceivedMessage } from '@azure/service-bus';
import type { Message, Outgoing } from './queue.ts';

export function toServiceBus({ id, body, delayMs = 0 }: Outgoing): ServiceBusMessage {
  return {
    messageId: id,
    body: Buffer.from(body),
    contentType: 'application/json',
    ...(delayMs > 0 && { scheduledEnqueueTimeUtc: new Date(Date.now() + delayMs) }),
  };
}

export function fromServiceBus({ messageId, body, deadLetterReason }: ServiceBusReceivedMessage): Message {
  return {
    id: Buffer.isBuffer(messageId) ? messageId.toString('hex') : String(messageId ?? ''),
    body: asText(body),
    ...(deadLetterReason !== undefined && { deadLetterReason: asText(deadLetterReason) }),
  };
}

/** A foreign sender may use one data section or several, or any AMQP value or sequence. */
function asText(content: unknown): string {
  if (typeof content === 'string') return content;
  if (content === undefined || content === null) return '';
  const sections: unknown[] = [content].flat();
  return sections.length > 0 && sections.every(Buffer.isBuffer)
    ? Buffer.concat(sections).toString()
    : JSON.stringify(content);
}
