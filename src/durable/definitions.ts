// The command line, the preload and a bundled app may each have a copy of this package, so these are kept globally.

/** Makes another attempt at a dead letter. Gives `false` if another worker came first, and rejects if it fails. */
export type Resume = (id: string, lastToken: string) => Promise<boolean>;

const DEFINITIONS = Symbol.for('ratewatch.durable');

export const definitions = ((globalThis as { [DEFINITIONS]?: Map<string, Resume> })[DEFINITIONS] ??= new Map<
  string,
  Resume
>());
