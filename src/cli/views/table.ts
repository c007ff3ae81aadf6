import Table from 'cli-table3';
import { printable, stateOf, styled } from './terminal.ts';

export type Cell = string | number | null | undefined;

const BORDERS = 'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid';
const chars = Object.fromEntries(`${BORDERS} right right-mid middle`.split(' ').map((name) => [name, '']));

/** One line for each row, so that `grep` and `awk` work. Every cell is made printable here. */
export function table<Row>(rows: readonly Row[], columns: Readonly<Record<string, (row: Row) => Cell>>): string {
  const drawn = new Table({
    head: Object.keys(columns).map((title) => styled('bold', title)),
    chars,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 2 },
  });
  for (const row of rows) {
    const cells = Object.entries(columns).map(([title, cellOf]) =>
      (title === 'STATE' ? stateOf : printable)(String(cellOf(row) ?? '')),
    );
    drawn.push(cells);
  }
  return drawn.toString().replace(/ +$/gm, '');
}

/** An error in a line's worth of text. */
export function brief(error: { code?: string | undefined; message: string } | undefined): string {
  const characters = [...described(error).replace(/\s+/g, ' ')];
  return characters.length > 70 ? `${characters.slice(0, 69).join('')}…` : characters.join('');
}

export function described(error: { code?: string | undefined; message: string } | undefined): string {
  return [...new Set([error?.code, error?.message])].filter(Boolean).join(': ');
}
