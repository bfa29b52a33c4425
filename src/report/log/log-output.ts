import type { Output } from '../../events/events.js';
import { clearTimeout, now, setTimeout } from '../../platform/clock.js';
import { reportOnce } from '../../platform/terminal.js';
import { LOG_VERSION, type LogRecord, type OpenCallsRecord, RUN_VARIABLE } from './records.js';
import { toRecord } from './to-record.js';

const { closeSync, constants, openSync, writeFileSync } = process.getBuiltinModule('node:fs');
const { resolve } = process.getBuiltinModule('node:path');

// Ctrl-C ends a process with no exit event, so a line never waits long.
const WRITE_AFTER_MS = 50;
const WRITE_AT_LENGTH = 64 * 1024;
// Without O_NONBLOCK, a named pipe that nobody reads would hang the app.
const APPEND = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK;

/** One append of whole lines, so that processes can share the file. Opening it each time follows a rotation. */
function append(path: string, text: string): void {
  const file = openSync(path, APPEND);
  try {
    writeFileSync(file, text);
  } finally {
    closeSync(file);
  }
}

// Not Math.random, which an app may have seeded or replaced.
function newWriterId(): string {
  const id = process.getBuiltinModule('node:crypto').randomBytes(7).toString('base64url');
  const run = process.env[RUN_VARIABLE];
  return run ? `${run}.${id}` : id;
}

/** Tells whether a thread's open calls are what the log already says. */
function createSameCheck(): (record: OpenCallsRecord) => boolean {
  const written = new Map<number, string>();
  return ({ thread, calls }) => {
    if (calls.length === 0) return !written.delete(thread);
    const before = written.get(thread);
    return before === written.set(thread, JSON.stringify(calls)).get(thread);
  };
}

/** Appends events to a JSON Lines file. A file that cannot be written is reported once, and tried again each time. */
export function createLogOutput(file: string): Output {
  const path = resolve(file);
  const isSame = createSameCheck();
  let envelope: string | undefined;
  let seq = 0;
  let pending = '';
  let pendingLines = 0;
  let lostLines = 0;
  let timer: NodeJS.Timeout | undefined;

  function line(record: LogRecord): string {
    envelope ??= `{"ratewatch":${LOG_VERSION},"writer":${JSON.stringify(newWriterId())},"seq":`;
    return `${envelope}${++seq},${JSON.stringify(record).slice(1)}\n`;
  }

  function writePending(): void {
    clearTimeout(timer);
    timer = undefined;
    if (pendingLines === 0) return;
    if (lostLines > 0) pending += line({ type: 'dropped', at: Math.round(now()), what: 'log_lines', count: lostLines });
    try {
      append(path, pending);
      lostLines = 0;
    } catch (error) {
      lostLines += pendingLines;
      const { code } = error as NodeJS.ErrnoException;
      const fix = 'Check that its folder exists, is writable and has room; until then its lines are lost.';
      reportOnce('log', `cannot write the log ${path} (${code}). ${fix}`);
    }
    pending = '';
    pendingLines = 0;
  }

  return {
    write(event) {
      const record = toRecord(event);
      if (!record || (record.type === 'open_calls' && isSame(record))) return;
      pending += line(record);
      pendingLines++;
      if (pending.length >= WRITE_AT_LENGTH) writePending();
      else timer ??= setTimeout(writePending, WRITE_AFTER_MS).unref();
    },
    flush: async () => writePending(),
    close: writePending,
  };
}
