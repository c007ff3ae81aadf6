import { signal } from '@preact/signals';
import ms from 'ms';
import type { VNode } from 'preact';

const now = signal(Date.now());

setInterval(() => {
  now.value = Date.now();
}, 1000);

const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

interface Props {
  readonly at: string;
}

export function Moment({ at, children }: Props & { children?: string }): VNode {
  const full = dateAndTime.format(new Date(at));
  return (
    <time dateTime={at} title={full}>
      {children ?? full}
    </time>
  );
}

export function Ago({ at }: Props): VNode {
  const passed = now.value - Date.parse(at);
  return <Moment at={at}>{passed < 1000 ? 'just now' : `${ms(passed, { long: true })} ago`}</Moment>;
}

export function Due({ at }: Props): VNode {
  const left = Date.parse(at) - now.value;
  return <Moment at={at}>{left < 1000 ? 'now' : `in ${ms(left, { long: true })}`}</Moment>;
}
