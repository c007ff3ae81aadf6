/** Where the host and its functions write. `console` is one. */
export interface Log {
  log(line: string): void;
  warn(line: string): void;
  error(line: string): void;
}

const controlCharacters = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Logged text often quotes a caller, who must be able neither to steer the terminal nor to forge a line. */
function harmless(text: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(controlCharacters, escaped).replaceAll('\n', '\n    ');
}

export function harmlessLog(log: Log): Log {
  return {
    log: (line) => log.log(harmless(line)),
    warn: (line) => log.warn(harmless(line)),
    error: (line) => log.error(harmless(line)),
  };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function stackOf(error: unknown): string {
  return (error instanceof Error && error.stack) || messageOf(error);
}
