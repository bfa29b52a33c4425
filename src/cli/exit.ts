/** The exit codes of every command. */
export const EXIT = {
  ok: 0,
  /** The command ran, and what it checks did not pass. */
  failed: 1,
  /** Wrong arguments, or input that cannot be read. */
  cannotRun: 2,
} as const;
