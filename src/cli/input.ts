import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { messageOf, UsageError } from './exit.ts';

/** Drops a byte-order mark, and refuses bytes that aren't UTF-8 where guessing would garble an address. */
export function parseJson(bytes: Uint8Array, source: string): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw new UsageError(`${source} is not JSON in UTF-8: ${messageOf(error)}`);
  }
}

/** `given` is JSON, a file's name, or `-` for standard input, which is also read when it is piped in. */
export async function readInput(given: string | undefined): Promise<unknown> {
  if (given === undefined && process.stdin.isTTY) {
    throw new UsageError("Give the input: as JSON, as a file's name, or on standard input.");
  }
  if (given === undefined || given === '-') return parseJson(await buffer(process.stdin), 'Standard input');
  if (/^\s*([{["]|(true|false|null|-?[\d.]+)$)/.test(given)) return parseJson(Buffer.from(given), 'The argument');
  const bytes = await readFile(given).catch((error: unknown) => {
    throw new UsageError(`The input is neither JSON nor a file that can be read: ${messageOf(error)}`);
  });
  return parseJson(bytes, given);
}
