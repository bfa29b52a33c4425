// Events as the hooks make them, for tests of export that need more calls, or rarer ones, than a simulator can give.
let lastId = 1_000_000;

export function callInfo(fields) {
  return {
    id: ++lastId,
    startedAt: Date.now() - 250.5,
    place: {},
    operation: 'chat',
    provider: 'openai',
    model: 'gpt-5',
    host: 'api.openai.com',
    port: 443,
    stream: false,
    ...fields,
  };
}

const poolOf = (call) => `${call.provider}/${call.model}`;
const usage = { input: 20, output: 10, cacheRead: 0, reasoning: 0 };

export function attemptEvent(call, fields) {
  return {
    type: 'attempt',
    call,
    number: 1,
    pool: poolOf(call),
    startedAt: call.startedAt,
    endedAt: call.startedAt + 250.25,
    status: 200,
    outcome: 'ok',
    limits: [
      { kind: 'requests', windowMs: 60_000, limit: 500, remaining: 499, resetMs: 120 },
      { kind: 'tokens', windowMs: 60_000, limit: 30_000, remaining: 29_980, resetMs: 40 },
    ],
    usage,
    charge: { requests: 1, tokens: 20 },
    ...fields,
  };
}

export function callEvent(call, fields) {
  return {
    type: 'call',
    call,
    pool: poolOf(call),
    endedAt: call.startedAt + 250.25,
    outcome: 'ok',
    attempts: 1,
    responseId: `chatcmpl-${call.id}`,
    responseModel: call.model,
    finishReasons: ['stop'],
    usage,
    ...fields,
  };
}

/** The two events of a healthy call that used 20 input and 10 output tokens. */
export function healthyCall(fields) {
  const call = callInfo(fields);
  return [attemptEvent(call), callEvent(call)];
}

export function anomalyEvent(fields) {
  const place = fields?.call?.place ?? {};
  return {
    type: 'anomaly',
    kind: 'truncated_stream',
    severity: 'error',
    at: Date.now(),
    place,
    message: 'cut',
    ...fields,
  };
}

export function scopeEvents(kind, name, { parent, result = 'ok', ...fields } = {}) {
  const id = ++lastId;
  const place = { ...parent?.place, [kind]: name, scopeId: id };
  const scope = { id, parentId: parent?.id, kind, name, startedAt: Date.now() - 500, place, ...fields };
  return {
    ...scope,
    start: { type: 'scope_start', scope },
    end: { type: 'scope_end', scope, endedAt: Date.now(), result },
  };
}
