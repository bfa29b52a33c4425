import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { getSystemErrorMap } from 'node:util';
import { createGunzip } from 'node:zlib';
import { entry } from '../collections.js';
import { parseLine } from './parse-line.js';
import type { LogLine } from './records.js';

const MAX_LINE_LENGTH = 1024 * 1024;
const LINE_START = '{"ratewatch":';

export interface ReadOptions {
  /** Passes over lines by their text, which is much faster than parsing them. */
  wanted?: (text: string) => boolean;
  onProgress?: (share: number) => void;
}

export interface ReadCounts {
  lines: number;
  /** Torn or foreign lines. */
  skipped: number;
  /** Lines met before, as when a log and its copy are both named. */
  repeated: number;
}

function explain(file: string, error: unknown): unknown {
  const { errno, syscall, code, message } = error as NodeJS.ErrnoException;
  if (errno === undefined) return error;
  return new Error(`cannot read ${file}: ${syscall ? (getSystemErrorMap().get(errno)?.[1] ?? code) : message}.`);
}

/** Unlike `readline`, this holds a bounded part of an endless line, and costs no promise for each. */
async function eachLine(file: string, onText: (text: string) => void, onBytes: (bytes: number) => void) {
  const bytes = createReadStream(file);
  const source = file.endsWith('.gz') ? pipeline(bytes, createGunzip(), () => {}) : bytes;
  let rest = '';
  for await (const chunk of source.setEncoding('utf8') as AsyncIterable<string>) {
    const texts = chunk.split('\n');
    texts[0] = rest + texts[0];
    rest = texts.pop()!;
    if (rest.length > MAX_LINE_LENGTH) rest = '…';
    for (const text of texts) onText(text);
    onBytes(bytes.bytesRead);
  }
  onText(rest);
}

/** Remembers each line by one bit. */
function createRepeatCheck(): (line: LogLine) => boolean {
  const writers = new Map<string, Map<number, number>>();
  return ({ writer, seq }) => {
    const words = entry(writers, writer, () => new Map<number, number>());
    const index = Math.floor(seq / 30);
    const word = words.get(index) ?? 0;
    const bit = 1 << (seq % 30);
    words.set(index, word | bit);
    return (word & bit) !== 0;
  };
}

/** Hands over each distinct line of the files, in the order found, which need not be the order of time. */
export async function readLogs(
  files: string[],
  onLine: (line: LogLine) => void,
  { wanted, onProgress }: ReadOptions = {},
): Promise<ReadCounts> {
  const counts: ReadCounts = { lines: 0, skipped: 0, repeated: 0 };
  const isRepeat = createRepeatCheck();

  function take(text: string, file: string): void {
    if (wanted && !wanted(text)) return;
    const line = text === '' ? undefined : parseLine(text, file);
    if (line && isRepeat(line)) counts.repeated++;
    else if (line) {
      counts.lines++;
      onLine(line);
    } else {
      // A whole line may follow a byte order mark, or the torn end of another writer's.
      const [first = '', ...others] = text.split(LINE_START);
      const parts = [first.trim(), ...others.map((part) => LINE_START + part)].filter(Boolean);
      if (parts.length === 1 && parts[0] === text) counts.skipped++;
      else for (const part of parts) take(part, file);
    }
  }

  const sizeOf = (file: string) => stat(file).catch((error) => Promise.reject(explain(file, error)));
  const sizes = (await Promise.all(files.map(sizeOf))).map(({ size }) => size);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  let done = 0;
  for (const [index, file] of files.entries()) {
    const before = { ...counts };
    await eachLine(
      file,
      (text) => take(text, file),
      (bytes) => total > 0 && onProgress?.(Math.min(1, (done + bytes) / total)),
    ).catch((error) => Promise.reject(explain(file, error)));
    done += sizes[index]!;
    const readNone = counts.lines + counts.repeated === before.lines + before.repeated;
    if (readNone && counts.skipped > before.skipped && !wanted) {
      throw new Error(
        `${file} is not a ratewatch log: it has no whole line of UTF-8 JSON that starts ${LINE_START}. ` +
          'Record one with RATEWATCH_LOG=<file>.',
      );
    }
  }
  return counts;
}
