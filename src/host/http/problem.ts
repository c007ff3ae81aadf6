import { type ServerResponse, STATUS_CODES } from 'node:http';

/** Thrown by a route to answer with `application/problem+json`. */
export class Problem extends Error {
  readonly status: number;

  constructor(status: number, detail: string) {
    super(detail);
    this.status = status;
  }
}

export function sendJson(response: ServerResponse, status: number, body: unknown, type = 'application/json'): void {
  response.statusCode = status;
  response.setHeader('content-type', type).end(JSON.stringify(body));
}

export function sendProblem(response: ServerResponse, { status, message }: Problem): void {
  sendJson(response, status, { title: STATUS_CODES[status], status, detail: message }, 'application/problem+json');
}
