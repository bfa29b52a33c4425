// Importing node:fs as an ES module would load its promise and stream halves too.
const { writeSync } = process.getBuiltinModule('node:fs');

/** Makes a user's text safe for one line of a terminal: no escapes, line breaks or direction overrides. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, '\uFFFD');
}

/** Writes straight to the descriptor, which works at exit and in workers and leaves `process.stderr` alone. */
export function writeStderr(text: string): void {
  try {
    writeSync(2, text);
  } catch {
    // A closed or full stderr is no reason to disturb the app.
  }
}

const reported = new Set<string>();

/** Reports a fault in our own set-up, once for each topic. The message says what to do about it. */
export function reportOnce(topic: string, message: string): void {
  if (reported.has(topic)) return;
  reported.add(topic);
  writeStderr(`ratewatch: ${printable(message)}\n`);
}

/** Reports a bug of ours by the error's class alone, since its message could quote the app's data. */
export function reportBug(where: string, error: unknown): void {
  const name = error instanceof Error ? error.name : typeof error;
  reportOnce(
    `bug in ${where}`,
    `internal ${name} in ${where}; the app is unaffected, but some telemetry may be missing.`,
  );
}
