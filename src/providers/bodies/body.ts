/** How the body of a successful response ended. `foreign` is not the API's format at all. */
export type Ending = 'complete' | 'short' | 'foreign' | 'too_long';

/** Reads the body of a successful response into a `Reading`. */
export interface Body {
  readonly streaming: boolean;
  push(bytes: Uint8Array): void;
  /** Catches up with the bytes so far, and gives a number that grows with the model's work. */
  activity(): number;
  end(whole: boolean): Ending;
}
