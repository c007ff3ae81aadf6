// The shop on a copy of a fixture's data. The host opens its folder only after it has loaded the app.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { databases, FIXTURES } from './fixture.ts';
import { execute } from './sql-text.ts';

const { RELEASE = '', SAGA_DATA_DIR = '', CLOCK_BEHIND_MS } = process.env;

for (const name of databases) {
  execute(join(SAGA_DATA_DIR, `${name}.db`), readFileSync(join(FIXTURES, RELEASE, `${name}.sql`), 'utf8'));
}

const { now } = Date;
Date.now = () => now() - Number(CLOCK_BEHIND_MS);

await import('../../src/main.ts');
