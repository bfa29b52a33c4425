import { setImmediate as nextTurn } from 'node:timers/promises';
import { now } from '../platform/clock.js';
import { checkName, checkOptions, checkWhole } from '../store/arguments.js';
import { currentStore, existingStore } from '../store/open.js';
import type { RunRecord, RunStore } from '../store/store.js';
import { decode } from '../store/values.js';
import { REASONS, type RunError } from './failed-attempt.js';
import { reportQueues } from './queue-metrics.js';
import { labelOf, type StagePath } from './stage-path.js';

const STATES = ['waiting', 'replaying', 'parked'] as const;

export interface DeadLetter {
  /** Of its `durable` function. */
  name: string;
  id: string;
  /** `parked`: it kept failing, and is replayed only when asked for by id or state. */
  state: (typeof STATES)[number];
  /** Where it failed. Absent if that was outside every checkpoint. */
  stage?: string;
  error: RunError;
  attempts: number;
  createdAt: Date;
  firstFailedAt: Date;
  failedAt: Date;
  retryAt: Date;
}

export interface DeadLetterContent extends DeadLetter {
  input: unknown;
  /** The stages that are stored, and will not run again. */
  stages: { stage: string; result: unknown }[];
}

export interface DeadLetterFilter {
  ids?: (string | number)[];
  name?: string;
  /** Matches the stages within it too, and every key and number of it. */
  stage?: string;
  reason?: RunError['reason'];
  state?: DeadLetter['state'];
  /** Only those whose time to try again has come. */
  due?: boolean;
  /** Only those that first failed at least this long ago. */
  olderThanMs?: number;
  /** Only the oldest so many. */
  limit?: number;
}

export const FILTERS = ['ids', 'name', 'stage', 'reason', 'state', 'due', 'olderThanMs', 'limit'];

export async function list(filter: DeadLetterFilter): Promise<DeadLetter[]> {
  checkOptions('dlq.list', filter, FILTERS);
  return (await findRuns(filter)).map(toDeadLetter);
}

export async function show(id: string | number, options: { name?: string }): Promise<DeadLetterContent | undefined> {
  checkOptions('dlq.show', options, ['name']);
  const [run] = await findRuns({ ids: [id], name: options.name });
  const values = run && (await (await currentStore()).runs.values(run));
  if (!values) return undefined;
  const stages = [...values.stages]
    .map(([key, result]) => ({ stage: labelOf(JSON.parse(key) as StagePath), result: decode(result) }))
    .sort((a, b) => a.stage.localeCompare(b.stage, 'en', { numeric: true }));
  return { ...toDeadLetter(run), input: decode(values.input), stages };
}

export async function drop(options: DeadLetterFilter & { all?: boolean }): Promise<DeadLetter[]> {
  checkOptions('dlq.drop', options, [...FILTERS, 'all']);
  const { all, ...filter } = options;
  if (all !== true && Object.values(filter).every((value) => value === undefined || value === false)) {
    throw new TypeError('Say which dead letters to drop: give ids, a filter, or --all (in the API, all: true).');
  }
  const dropped: DeadLetter[] = [];
  for (const run of await findRuns(filter)) {
    if (await (await currentStore()).runs.drop(run, run.token)) dropped.push(toDeadLetter(run));
  }
  await reportQueues();
  return dropped;
}

/** The runs of the dead letters that match, oldest first. */
export async function findRuns(filter: DeadLetterFilter, also?: (run: RunRecord) => boolean): Promise<RunRecord[]> {
  checkFilter(filter);
  const store = (await existingStore())?.runs;
  if (!store) return [];
  const { ids, limit = Infinity } = filter;
  const names = filter.name === undefined ? (await store.queues()).queues.map(({ name }) => name) : [filter.name];
  const wanted = (run: RunRecord) => matches(run, filter) && (also?.(run) ?? true);
  const found = ids
    ? (await byId(store, names, ids)).filter(wanted)
    : (await Promise.all(names.map((name) => oldest(store, name, wanted, limit)))).flat();
  return found.sort((a, b) => Number(a.deadAt) - Number(b.deadAt)).slice(0, limit);
}

async function byId(store: RunStore, names: string[], ids: (string | number)[]): Promise<RunRecord[]> {
  const found: RunRecord[] = [];
  for (const id of new Set(ids.map((given) => checkName('An id', given)))) {
    const runs = await Promise.all(names.map((name) => store.read({ name, id })));
    const dead = runs.filter((run): run is RunRecord => run?.deadAt !== undefined);
    if (dead.length > 1) {
      throw new Error(
        `The id ${id} has a dead letter in each of ${dead.map((run) => run.name).join(', ')}. Give the name.`,
      );
    }
    found.push(...dead);
  }
  return found;
}

async function oldest(store: RunStore, name: string, wanted: (run: RunRecord) => boolean, limit: number) {
  const found: RunRecord[] = [];
  let cursor: string | undefined;
  do {
    // SQLite answers at once, so a long queue would otherwise be read in one turn of the event loop.
    if (cursor) await nextTurn();
    const page = await store.list(name, cursor);
    found.push(...page.runs.filter(wanted));
    cursor = page.next;
  } while (cursor !== undefined && found.length < limit);
  return found;
}

function checkFilter({
  ids,
  name,
  stage,
  reason,
  state,
  due = false,
  olderThanMs = 0,
  limit = 1,
}: DeadLetterFilter): void {
  if (ids !== undefined && !Array.isArray(ids)) throw new TypeError('ids must be a list.');
  if (name !== undefined) checkName('name', name);
  if (stage !== undefined && typeof stage !== 'string') throw new TypeError('stage must be a string.');
  if (reason !== undefined && !REASONS.includes(reason))
    throw new TypeError(`reason must be one of ${REASONS.join(', ')}.`);
  if (state !== undefined && !STATES.includes(state)) throw new TypeError(`state must be one of ${STATES.join(', ')}.`);
  if (typeof due !== 'boolean') throw new TypeError('due must be true or false.');
  checkWhole('olderThanMs', olderThanMs, 0);
  checkWhole('limit', limit, 1);
}

function matches(run: RunRecord, { stage, reason, state, due, olderThanMs }: DeadLetterFilter): boolean {
  return (
    (state === undefined || stateOf(run) === state) &&
    (reason === undefined || errorOf(run).reason === reason) &&
    (stage === undefined ||
      run.stage === stage ||
      ['[', '#', ' > '].some((next) => run.stage?.startsWith(stage + next))) &&
    (!due || Number(run.retryAt) <= now()) &&
    (olderThanMs === undefined || Number(run.deadAt) <= now() - olderThanMs)
  );
}

function stateOf({ state }: RunRecord): DeadLetter['state'] {
  if (state === 'running') return 'replaying';
  return state === 'parked' ? 'parked' : 'waiting';
}

function errorOf({ error }: RunRecord): RunError {
  return error === undefined ? { reason: 'crashed' } : (JSON.parse(error) as RunError);
}

export function toDeadLetter(run: RunRecord): DeadLetter {
  return {
    name: run.name,
    id: run.id,
    state: stateOf(run),
    stage: run.stage,
    error: errorOf(run),
    attempts: run.attempts,
    createdAt: new Date(run.createdAt),
    firstFailedAt: new Date(Number(run.deadAt)),
    failedAt: new Date(Number(run.failedAt)),
    retryAt: new Date(Number(run.retryAt)),
  };
}
