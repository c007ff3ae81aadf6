import { describe, expect, test } from 'vitest';
import type { Page } from '../../src/store/store.ts';
import { stores } from './stores.ts';

describe.each(stores)('keys in $name', ({ use }) => {
  const subject = use();
  const all = { index: 'by-name', above: '', below: '~~' };
  const scanKeys = async (range = all, page: Page = { limit: 100 }) =>
    (await subject.container.scan(range, page)).map(({ key }) => key);

  async function add(...keys: string[]) {
    for (const key of keys) await subject.container.commit(key, [{ id: 'a', value: key, keys: { 'by-name': key } }]);
  }

  test('a scan crosses partitions in ASCII order, both ways, up to its limit', async () => {
    await add('b', 'B', '9', '10', 'a b', "a'", '_', '~');
    expect(await scanKeys()).toEqual(['10', '9', 'B', '_', 'a b', "a'", 'b', '~']);
    expect(await scanKeys(all, { limit: 2 })).toEqual(['10', '9']);
    expect(await scanKeys(all, { limit: 2, descending: true })).toEqual(['~', 'b']);
  });

  test('both bounds are exclusive', async () => {
    await add('a', 'b', 'c', 'd');
    const range = { ...all, above: 'a', below: 'd' };
    expect(await scanKeys(range)).toEqual(['b', 'c']);
    expect(await subject.container.count(range)).toBe(2);
  });

  test('a scan gives what a read would', async () => {
    await add('a');
    const read = await subject.container.read('a', 'a');
    expect(await subject.container.scan(all, { limit: 1 })).toEqual([{ key: 'a', ...read }]);
  });

  test('another index or container finds nothing', async () => {
    await add('a');
    expect(await scanKeys({ ...all, index: 'value' })).toEqual([]);
    expect(await subject.store.container('other').count(all)).toBe(0);
  });

  test('documents may share a key', async () => {
    const writes = ['a', 'b'].map((id) => ({ id, value: id, keys: { 'by-name': 'same' } }));
    await subject.container.commit('p', writes);
    expect(await scanKeys()).toEqual(['same', 'same']);
  });

  test('a write replaces all keys of its document, unless it loses', async () => {
    const { container } = subject;
    await container.commit('p', [{ id: 'a', value: 1, keys: { kept: 'k', moved: 'old', dropped: 'd' } }]);
    const etag = (await container.read('p', 'a'))?.etag;
    await container.commit('p', [{ id: 'a', value: 2, etag, keys: { kept: 'k', moved: 'new', added: 'a' } }]);
    await container.commit('p', [{ id: 'a', value: 3, etag, keys: { moved: 'lost' } }]);
    const found = await Promise.all(['kept', 'moved', 'dropped', 'added'].map((index) => scanKeys({ ...all, index })));
    expect(found).toEqual([['k'], ['new'], [], ['a']]);
  });

  test('a scan or count is not cut short at a hundred documents', async () => {
    for (const partition of ['p', 'q', 'r']) {
      const keys = Array.from({ length: 100 }, (_, at) => partition + at);
      const writes = keys.map((key) => ({ id: key, value: 0, keys: { 'by-name': key } }));
      await subject.container.commit(partition, writes);
    }
    expect(await scanKeys(all, { limit: 250 })).toHaveLength(250);
    expect(await subject.container.count(all)).toBe(300);
  });

  test.each([0, -1, 1.5, Number.NaN])('a limit of %d is refused', async (limit) => {
    await expect(scanKeys(all, { limit })).rejects.toThrow('whole number above 0');
  });
});
