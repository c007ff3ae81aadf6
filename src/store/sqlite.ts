import { openDatabase } from '../sqlite/database.ts';
import { checkAddress, checkCommit, checkPage } from './limits.ts';
import { DocumentTable } from './sqlite-documents.ts';
import type { Container, KeyRange, Page, Scanned, Store, Stored } from './store.ts';

/** The store of local runs. The file and its folder are made if missing, and may be shared with other processes. */
export function openSqliteStore(file: string): Store {
  const database = openDatabase(file);
  const documents = new DocumentTable(database);

  const container = (name: string): Container => ({
    async read<T>(partition: string, id: string, signal?: AbortSignal): Promise<Stored<T> | undefined> {
      signal?.throwIfAborted();
      checkAddress(partition, id);
      return documents.read(name, partition, id);
    },

    async commit(partition, writes, signal): Promise<boolean> {
      const checked = checkCommit(partition, writes);
      return database.write(() => documents.writeAll(name, partition, checked), signal);
    },

    async scan<T>(range: KeyRange, page: Page, signal?: AbortSignal): Promise<Scanned<T>[]> {
      signal?.throwIfAborted();
      checkPage(page);
      return documents.scan(name, range, page);
    },

    async count(range, signal): Promise<number> {
      signal?.throwIfAborted();
      return documents.count(name, range);
    },
  });

  return { container, close: database.close };
}
