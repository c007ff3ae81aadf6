// Adds one to two counters in a single commit, again and again, and announces each commit that has returned.
import { once } from 'node:events';
import { openSqliteStore } from '../../src/store/sqlite.ts';

const [file = '', times] = process.argv.slice(2);
process.send?.('ready');
await once(process, 'message');

const store = openSqliteStore(file);
const counters = store.container('counters');
for (let done = 0; done < Number(times); ) {
  const [left, right] = [await counters.read<number>('p', 'left'), await counters.read<number>('p', 'right')];
  const value = (left?.value ?? 0) + 1;
  const won = await counters.commit('p', [
    { id: 'left', value, etag: left?.etag },
    { id: 'right', value, etag: right?.etag },
  ]);
  if (!won) continue;
  done += 1;
  process.send?.(value);
}
await store.close();
