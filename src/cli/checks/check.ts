/** `off` is for what is not set up, which is no fault. */
export type Check =
  | { status: 'ok' | 'off'; subject: string; text: string }
  | { status: 'failed'; subject: string; text: string; fix: string };
