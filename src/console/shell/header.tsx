import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Overview } from '../../client/client.ts';
import { goTo, linkTo, place } from '../place.ts';
import { keepKey, key } from '../session.ts';
import { Form } from '../ui/form.tsx';

export function Header({ overview }: { overview: Overview | undefined }): VNode {
  const [current = 'reports'] = place.value.path;
  const sections = ['reports', 'sagas', ...(overview?.faults ? ['playground'] : [])];
  return (
    <header>
      <span class="brand">Saga console</span>
      <nav class="tabs" aria-label="Sections">
        {sections.map((section) => (
          <a key={section} href={linkTo([section])} aria-current={section === current}>
            {section}
          </a>
        ))}
      </nav>
      <Search />
      {overview?.signedIn && <bdi class="muted">{overview.signedIn}</bdi>}
      {key.value && (
        <button type="button" onClick={() => keepKey(undefined)}>
          Forget key
        </button>
      )}
    </header>
  );
}

function Search(): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== '/' || document.activeElement?.matches('input:not([type=checkbox]), textarea, select')) return;
      event.preventDefault();
      input.current?.select();
    };
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);
  return (
    <Form class="search" onSubmit={({ id }) => id && goTo(['find'], { id })}>
      <input
        ref={input}
        type="search"
        name="id"
        placeholder="Find by saga id"
        aria-label="Find by saga id"
        aria-keyshortcuts="/"
        autocomplete="off"
      />
      <kbd>/</kbd>
    </Form>
  );
}
