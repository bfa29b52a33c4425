// A rule for each anomaly that shows in one ended call.
import { duration } from '../events/duration.js';
import type { CallEvent } from '../events/events.js';
import { isFailure } from '../events/outcomes.js';
import type { Finding } from './finding.js';
import { causeOf, describeFailure, describeTrouble, maskedLimit } from './wording.js';

type CallRule = (call: CallEvent) => Finding | undefined;

const retryAbsorbed: CallRule = ({ limited, hiddenRetries, failure, status, retryMs = 0 }) => {
  if (!limited || !hiddenRetries || failure || status === undefined || status >= 400) return undefined;
  const message = `succeeded, but hidden retries lost ${duration(retryMs)} to ${describeFailure(limited.last, limited.count)}`;
  return { kind: 'retry_absorbed', message, cause: limited.last };
};

const maskedRateLimit: CallRule = (call) => {
  const limited = maskedLimit(call);
  if (!limited) return undefined;
  const aborted = call.outcome === 'cancelled';
  const seen = aborted
    ? 'was aborted while held up by'
    : `${call.outcome === 'timeout' ? 'timed out' : 'lost its connection'}, but the cause was`;
  const message = `${seen} ${describeFailure(limited.last, limited.count)}`;
  return { kind: 'masked_rate_limit', severity: aborted ? 'warning' : undefined, message, cause: limited.last };
};

const oversizedPrompt: CallRule = ({ outcome, failure, attempts }) =>
  outcome === 'too_large' && failure
    ? {
        kind: 'oversized_prompt',
        message: `${attempts ? 'sent' : 'held back'} ${describeFailure(failure)}`,
        cause: failure,
      }
    : undefined;

/** A quota that an attempt runs into is reported with that attempt. */
const heldByQuota: CallRule = ({ outcome, failure, attempts }) =>
  outcome === 'quota_exhausted' && failure && attempts === 0
    ? { kind: 'quota_exhausted', message: `was held back by ${describeFailure(failure)}`, cause: failure }
    : undefined;

const truncatedStream: CallRule = ({ outcome, failure }) => {
  if (outcome !== 'truncated') return undefined;
  const how = failure ? `was cut by ${describeFailure(failure)}` : 'closed as if complete';
  return { kind: 'truncated_stream', message: `the stream ${how} before the model had finished`, cause: failure };
};

const errorIn200: CallRule = ({ failure, status }) =>
  failure?.inBody
    ? {
        kind: 'error_in_200',
        message: `the response had status ${status}, but held ${describeFailure(failure)}`,
        cause: failure,
      }
    : undefined;

const emptyResponse: CallRule = ({ outcome, reasoningOnly }) =>
  outcome === 'empty'
    ? { kind: 'empty_response', message: `the model ${reasoningOnly ? 'reasoned, then ' : ''}finished with no output` }
    : undefined;

const outputLimit: CallRule = ({ outcome, reasoningOnly, call: { maxTokens } }) => {
  // A limit of 0 warms a cache, and a limit of 1 asks for a label.
  if (outcome !== 'output_limit' || (maxTokens ?? Infinity) <= 1) return undefined;
  const limit = `the output limit${maxTokens === undefined ? '' : ` of ${maxTokens} tokens`}`;
  return {
    kind: 'output_limit',
    message: reasoningOnly ? `reasoning used up ${limit}, leaving no answer` : `the answer was cut by ${limit}`,
  };
};

const abandonedStream: CallRule = ({ outcome }) =>
  outcome === 'abandoned'
    ? { kind: 'abandoned_stream', message: 'a stream was dropped, neither read to its end nor cancelled' }
    : undefined;

export const outlivedAndFailed: CallRule = (call) => {
  // A stream is often handed out of its scope, even before it has begun.
  if (!call.outlived || call.call.stream || !(isFailure(call.outcome) || call.outcome === 'interrupted'))
    return undefined;
  return {
    kind: 'orphaned_promise',
    message: `a call outlived its scope, then ${describeTrouble(call)}`,
    cause: causeOf(call),
  };
};

export const CALL_RULES: readonly CallRule[] = [
  retryAbsorbed,
  maskedRateLimit,
  oversizedPrompt,
  heldByQuota,
  truncatedStream,
  errorIn200,
  emptyResponse,
  outputLimit,
  abandonedStream,
  outlivedAndFailed,
];
