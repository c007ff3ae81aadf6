import type { ComponentChildren, VNode } from 'preact';

interface FormProps {
  readonly class?: string;
  readonly children: ComponentChildren;
  /** The pressed button's name is among the fields. */
  onSubmit(fields: Readonly<Record<string, string | undefined>>): unknown;
}

/** The browser holds and checks what is typed, so no update of the page can disturb it. */
export function Form({ onSubmit, ...props }: FormProps): VNode {
  return (
    <form
      {...props}
      onSubmit={(event) => {
        event.preventDefault();
        const fields = [...new FormData(event.currentTarget, event.submitter)];
        onSubmit(Object.fromEntries(fields.map(([name, value]) => [name, String(value).trim()])));
      }}
    />
  );
}

export function Options({ of }: { of: readonly string[] }): VNode[] {
  return of.map((name) => (
    <option key={name} value={name}>
      {name}
    </option>
  ));
}
