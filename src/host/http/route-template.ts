import { Unsupported } from '../unsupported.ts';

/** An Azure route template in the router's syntax. */
export interface RoutePatterns {
  /** One for each number of optional segments that a path may have. */
  patterns: string[];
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
    patterns: Array.from({ length: segments.length - required + 1 }, (_, optional) => upTo(required + optional)),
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
