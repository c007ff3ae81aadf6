import type { IncomingMessage } from 'node:http';
import getRawBody from 'raw-body';
import { Problem } from './problem.ts';

const megabyte = 1024 * 1024;

export async function readBody(request: IncomingMessage, megabytes: number): Promise<Buffer> {
  try {
    return await getRawBody(request, { limit: megabytes * megabyte, length: request.headers['content-length'] });
  } catch (error) {
    // The rest is read and dropped: closing on a client that is still sending would cost it the answer.
    request.resume();
    if ((error as getRawBody.RawBodyError).type !== 'entity.too.large')
      throw new Problem(400, 'The body was cut short.');
    throw new Problem(413, `The request body is over the limit of ${megabytes} MB.`);
  }
}
