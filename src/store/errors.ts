/** The store could not be opened, read or written. The message names the store, never its credentials or content. */
export class StoreError extends Error {
  override readonly name = 'StoreError';
  /** The fault may pass by itself, as when a server restarts or another process holds a lock. */
  readonly transient: boolean;

  constructor(message: string, { transient = false } = {}) {
    super(message);
    this.transient = transient;
  }
}
