import type { Container, Database } from '@azure/cosmos';
import { errorWithStatus, statusOf } from './cosmos-calls.ts';
import { CONTAINER_SHAPE } from './cosmos-documents.ts';

/**
 * Looks each container up once, on first use. Without that a missing container would pass for an empty one, because
 * a point read answers 404 to both.
 */
export function containerFinder(
  database: Database,
  ifMissing: 'create' | 'fail',
): (name: string) => Promise<Container> {
  const found = new Map<string, Promise<Container>>();

  async function find(name: string): Promise<Container> {
    const container = database.container(name);
    if (await succeeds(container.read(), { unless: 404 })) return container;
    if (ifMissing === 'fail') {
      throw errorWithStatus(404, `the database "${database.id}" has no container "${name}". Add it to the template.`);
    }
    // Another process may be creating them too.
    await succeeds(database.client.databases.create({ id: database.id }), { unless: 409 });
    await succeeds(database.containers.create({ id: name, ...CONTAINER_SHAPE }), { unless: 409 });
    return container;
  }

  return (name) => {
    const container =
      found.get(name) ??
      find(name).catch((error: unknown) => {
        found.delete(name);
        throw error;
      });
    found.set(name, container);
    return container;
  };
}

async function succeeds(request: Promise<unknown>, { unless }: { unless: number }): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (error) {
    if (statusOf(error) === unless) return false;
    throw error;
  }
}
