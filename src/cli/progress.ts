const SHOW_AFTER_MS = 500;
const BAR_WIDTH = 30;
const CLEAR_LINE = '\r\x1b[K';

/** Runs a read with a progress bar on stderr, if that is a terminal and the read turns out to be long. */
export async function withProgress<T>(label: string, read: (onProgress: (share: number) => void) => Promise<T>) {
  const showAt = performance.now() + SHOW_AFTER_MS;
  let shown: number | undefined;
  try {
    return await read((share) => {
      const percent = Math.floor(share * 100);
      if (!process.stderr.isTTY || percent === shown || performance.now() < showAt) return;
      shown = percent;
      const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
      process.stderr.write(`${CLEAR_LINE}${label} ${bar} ${percent}%`);
    });
  } finally {
    if (shown !== undefined) process.stderr.write(CLEAR_LINE);
  }
}
