/** Such as "1 report" and "1,200 reports". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function listed(names: Iterable<string>): string {
  return new Intl.ListFormat('en-GB').format(new Set(names));
}

/** A state or an event as it is read: "needs review". */
export function spoken(name: string): string {
  return name.replaceAll('-', ' ');
}
