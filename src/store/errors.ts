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

/** The value holds something that would not come back as it went in. */
export class UnstorableValueError extends TypeError {
  override readonly name = 'UnstorableValueError';
}

export function newerFormat(store: string, found: number, known: number): StoreError {
  return new StoreError(
    `${store} is in format ${found}, and this release of ratewatch reads format ${known}. ` +
      'It was left untouched. Upgrade ratewatch, or name another store in RATEWATCH_STORE.',
  );
}
