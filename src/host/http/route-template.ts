import { Unsupported } from '../unsupported.ts';

/** An Azure route template in the router's syntax. */
export interface RoutePatterns {
  /** The pattern with every segment. */
  whole: string;
  /** Those that leave out optional segments at the end. */
  shorter: string[];
  /** The name of the `{*rest}` parameter, which the router calls `*`. */
  rest?: string;
}

const parameter = /^\{(?<star>\*{0,2})(?<name>\w+)(?::(?<constraint>\w+))?(?<optional>\??)\}$/;

const constraints = new Map([
  [undefined, ''],
  ['int', '(^-?\\d+$)'],
  ['long', '(^-?\\d+$)'],
  ['alpha', '(^[A-Za-z]+$)'],
  ['guid', '(^[0-9A-Fa-f-]{36}$)'],
]);

export function parseTemplate(template: string): RoutePatterns {
  const segments = template.split('/').filter(Boolean).map(parseSegment);
  const upTo = (length: number): string => {
    const patterns = segments.slice(0, length).map(({ pattern }) => pattern);
    return `/${patterns.join('/')}`;
  };
  const required = segments.findLastIndex(({ optional }) => !optional) + 1;
  return {
    whole: upTo(segments.length),
    shorter: segments.slice(required).map((_, extra) => upTo(required + extra)),
    rest: segments.at(-1)?.rest,
  };
}

function parseSegment(text: string): { pattern: string; optional: boolean; rest?: string } {
  if (!text.includes('{')) return { pattern: text.replaceAll(':', '::'), optional: false };
  const { star, name, constraint, optional } = parameter.exec(text)?.groups ?? {};
  if (!name || !constraints.has(constraint)) throw new Unsupported(`the route segment ${text}`);
  if (star) return { pattern: '*', optional: true, rest: name };
  return { pattern: `:${name}${constraints.get(constraint)}`, optional: Boolean(optional) };
}
