// A batch crosses to the worker as numbers, since writing and parsing JSON for the events of every call costs more.
// Each kind of event is described once, as a copy through some cells: the app's thread puts each field in, and the
// worker, which starts from a blank, takes it out. Rare events and rare fields still go as JSON.
import type {
  AttemptEvent,
  CallEvent,
  CallInfo,
  Charge,
  LimitReading,
  Place,
  ScopeEndEvent,
  ScopeInfo,
  ScopeStartEvent,
  Usage,
} from '../events/events.js';
import { BLANK, CellReader, CellWriter, type Batch, type Cells } from './cells.js';
import type { Item } from './handover.js';

/** A field that is added to an event does not compile until it is added here. */
type Copy<Value> = (cells: Cells, value: Value) => Value & Record<keyof Value, unknown>;

const place: Copy<Place> = (cells, it) => ({
  pipeline: cells.text(it.pipeline),
  agent: cells.text(it.agent),
  step: cells.text(it.step),
  scopeId: cells.number(it.scopeId),
  runId: cells.number(it.runId),
});

const usage: Copy<Usage> = (cells, it) => ({
  input: cells.number(it.input),
  output: cells.number(it.output),
  cacheRead: cells.number(it.cacheRead),
  cacheWrite: cells.number(it.cacheWrite),
  reasoning: cells.number(it.reasoning),
});

const charge: Copy<Charge> = (cells, it) => ({
  requests: cells.number(it.requests),
  tokens: cells.number(it.tokens),
  input_tokens: cells.number(it.input_tokens),
  output_tokens: cells.number(it.output_tokens),
});

const limit: Copy<LimitReading> = (cells, it) => ({
  kind: cells.text(it.kind),
  windowMs: cells.number(it.windowMs),
  limit: cells.number(it.limit),
  remaining: cells.number(it.remaining),
  resetMs: cells.number(it.resetMs),
  configured: cells.json(it.configured),
});

const text = (cells: Cells, it: string) => cells.text(it);

const callInfo: Copy<CallInfo> = (cells, it) => ({
  id: cells.number(it.id),
  startedAt: cells.number(it.startedAt),
  askedAt: cells.number(it.askedAt),
  place: cells.object(it.place, place),
  outer: cells.json(it.outer),
  operation: cells.text(it.operation),
  provider: cells.text(it.provider),
  model: cells.text(it.model),
  host: cells.text(it.host),
  port: cells.number(it.port),
  stream: cells.number(Number(it.stream)) === 1,
  maxTokens: cells.number(it.maxTokens),
});

const scopeInfo: Copy<ScopeInfo> = (cells, it) => ({
  id: cells.number(it.id),
  parentId: cells.number(it.parentId),
  kind: cells.text(it.kind),
  name: cells.text(it.name),
  startedAt: cells.number(it.startedAt),
  place: cells.object(it.place, place),
  outer: cells.json(it.outer),
});

const attempt: Copy<AttemptEvent> = (cells, it) => ({
  type: 'attempt',
  call: cells.object(it.call, callInfo),
  number: cells.number(it.number),
  pool: cells.text(it.pool),
  model: cells.text(it.model),
  startedAt: cells.number(it.startedAt),
  endedAt: cells.number(it.endedAt),
  status: cells.number(it.status),
  outcome: cells.text(it.outcome),
  failure: cells.json(it.failure),
  limits: cells.list(it.limits, limit),
  concurrencyLimit: cells.number(it.concurrencyLimit),
  usage: cells.object(it.usage, usage),
  estimated: cells.object(it.estimated, usage),
  charge: cells.object(it.charge, charge),
});

const call: Copy<CallEvent> = (cells, it) => ({
  type: 'call',
  call: cells.object(it.call, callInfo),
  pool: cells.text(it.pool),
  endedAt: cells.number(it.endedAt),
  outcome: cells.text(it.outcome),
  failure: cells.json(it.failure),
  status: cells.number(it.status),
  attempts: cells.number(it.attempts),
  retryMs: cells.number(it.retryMs),
  limited: cells.json(it.limited),
  inferred: cells.json(it.inferred),
  hiddenRetries: cells.json(it.hiddenRetries),
  outlived: cells.json(it.outlived),
  firstChunkMs: cells.number(it.firstChunkMs),
  responseId: cells.text(it.responseId),
  responseModel: cells.text(it.responseModel),
  finishReasons: cells.list(it.finishReasons, text),
  reasoningOnly: cells.json(it.reasoningOnly),
  usage: cells.object(it.usage, usage),
  estimated: cells.object(it.estimated, usage),
});

const scopeStart: Copy<ScopeStartEvent> = (cells, it) => ({
  type: 'scope_start',
  scope: cells.object(it.scope, scopeInfo),
});

const scopeEnd: Copy<ScopeEndEvent> = (cells, it) => ({
  type: 'scope_end',
  scope: cells.object(it.scope, scopeInfo),
  endedAt: cells.number(it.endedAt),
  result: cells.text(it.result),
  errorType: cells.text(it.errorType),
});

function item(cells: Cells, it: Item): Item {
  const type = cells.text(it.type);
  if (type === 'attempt') return attempt(cells, it as AttemptEvent);
  if (type === 'call') return call(cells, it as CallEvent);
  if (type === 'scope_start') return scopeStart(cells, it as ScopeStartEvent);
  if (type === 'scope_end') return scopeEnd(cells, it as ScopeEndEvent);
  return cells.json(it);
}

/** Packed one by one, between calls, each item finds the processor's caches cold. Held for long, they burden the collector. */
const GROUP_SIZE = 64;

export class Packer {
  readonly #cells = new CellWriter();
  readonly #group: Item[] = [];
  count = 0;

  add(value: Item): void {
    this.count++;
    if (this.#group.push(value) >= GROUP_SIZE) this.#packGroup();
  }

  /** Gives what was added, and begins again. */
  take(): Batch {
    this.count = 0;
    this.#packGroup();
    return this.#cells.take();
  }

  #packGroup(): void {
    for (const value of this.#group.splice(0)) item(this.#cells, value);
  }
}

export function unpack(batch: Batch): Item[] {
  const cells = new CellReader(batch);
  const items: Item[] = [];
  while (cells.hasMore) items.push(item(cells, BLANK));
  return items;
}
