import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';

/**
 * Claims a data folder, and gives a function that frees it. The claim is an open SQLite transaction, and so a lock
 * of the operating system's, which ends with the process however that ends.
 */
export function lockFolder(dataDir: string): () => void {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const lock = new Database(join(dataDir, 'host.lock'), { timeout: 0 });
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (!(error instanceof Database.SqliteError) || error.code !== 'SQLITE_BUSY') throw error;
    throw new Error(`Another host is using the data folder ${dataDir}. Stop it, or choose another folder.`);
  }
  return () => lock.close();
}
