import rhea, { type Connection, type Message, type Sender } from 'rhea';
import type { BusNamespace, BusQueue, Disposition } from './service-bus-queue.ts';

export const LOCK_LOST = { condition: 'com.microsoft:message-lock-lost', description: 'The lock has expired.' };

/** Service Bus gives no more in one peek, however many are asked for. */
const PEEK_PAGE = 250;

interface Reply {
  readonly statusCode: number;
  readonly statusDescription?: string;
  readonly errorCondition?: string;
  readonly body?: unknown;
}

/** These addresses take requests and give replies. All others are queues. */
export function takesRequests(address: string): boolean {
  return address === '$cbs' || address.endsWith('/$management');
}

export function answerRequest(queues: BusNamespace, connection: Connection, address: string, request: Message): void {
  const { body, ...application_properties }: Reply =
    address === '$cbs' ? { statusCode: 202 } : manage(queues.at(address), request);
  const replyLink = connection.find_sender((link: Sender) =>
    [link.name, link.target?.address].includes(request.reply_to ?? ''),
  );
  const reply = replyLink?.send({ correlation_id: request.message_id, application_properties, body });
  // Sent as settled, or it would stay in rhea's buffer of 2,048 deliveries.
  if (reply) Object.assign(reply, { settled: true });
}

function manage(queue: BusQueue, { application_properties, body }: Message): Reply {
  switch (application_properties?.operation) {
    case 'com.microsoft:peek-message': {
      const page = queue.peek(body['from-sequence-number'], Math.min(body['message-count'], PEEK_PAGE));
      const messages = page.map((message) => ({ message: rhea.message.encode(message) }));
      return { statusCode: page.length > 0 ? 200 : 204, body: { messages } };
    }
    // The SDK settles this way once the link that brought a message has closed.
    case 'com.microsoft:update-disposition': {
      const dispositions: Record<string, Disposition> = { completed: 'complete', abandoned: 'abandon' };
      const disposition = dispositions[body['disposition-status']] ?? { deadLetter: body['deadletter-reason'] };
      if (queue.settle(rhea.uuid_to_string(body['lock-tokens'][0]), disposition)) return { statusCode: 200 };
      return { statusCode: 410, errorCondition: LOCK_LOST.condition, statusDescription: LOCK_LOST.description };
    }
    default:
      return { statusCode: 501, statusDescription: 'The stand-in lacks this operation.' };
  }
}
