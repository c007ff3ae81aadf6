// Takes the lock on a message, says so on another queue, and holds it until it is killed.
import { openSqliteBroker } from '../../src/queue/sqlite.ts';

const broker = openSqliteBroker(process.argv[2] ?? '');
await broker.queue('work').receive({ max: 1, waitMs: 60_000 });
await broker.queue('replies').send({ id: 'holding', body: '{}' });
process.on('message', () => {});
