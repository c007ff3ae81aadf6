import { signal } from '@preact/signals';

export type Query = Readonly<Record<string, string | undefined>>;

/** Where the reader is. It is kept in the URL's fragment, so one served page gives every view a link of its own. */
export interface Place {
  readonly path: readonly string[];
  readonly query: Query;
}

export const place = signal(currentPlace());

addEventListener('hashchange', () => {
  place.value = currentPlace();
});

/** Names and ids hold nothing that a path would have to escape, so a path is never decoded. */
function currentPlace(): Place {
  const [path = '', search] = location.hash.slice(1).split('?');
  return { path: path.split('/').filter(Boolean), query: Object.fromEntries(new URLSearchParams(search)) };
}

export function linkTo(path: readonly string[], query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const search = new URLSearchParams(given).toString();
  return `#/${path.map(encodeURIComponent).join('/')}${search && `?${search}`}`;
}

export function goTo(path: readonly string[], query?: Query): void {
  location.hash = linkTo(path, query);
}
