import { printable } from '../platform/terminal.js';

/** Resolves once the text is out, so that the process may then end by a signal. */
export function print(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((resolve) => stream.write(text, () => resolve()));
}

/** One line of ours on stderr. */
export function say(message: string): Promise<void> {
  return print(process.stderr, `ratewatch: ${printable(message)}\n`);
}

export function sayError(error: unknown): Promise<void> {
  return say(error instanceof Error ? error.message : String(error));
}

/** JSON leaves some control characters as they are, and a terminal would obey them. */
export function jsonText(value: unknown): string {
  const escape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value, undefined, 2).replace(/[\x7f-\x9f\p{Bidi_Control}]/gu, escape)}\n`;
}
