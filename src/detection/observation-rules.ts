// A rule for each anomaly that shows over time, or in how a scope ends.
import { duration } from '../events/duration.js';
import type { CallEvent } from '../events/events.js';
import type { Observation } from '../events/observations.js';
import { isFailure } from '../events/outcomes.js';
import { outlivedAndFailed } from './call-rules.js';
import type { Finding } from './finding.js';
import { causeOf, describeFailure, describeTrouble } from './wording.js';

export function judgeObservation(observation: Observation): Finding | undefined {
  switch (observation.type) {
    case 'stall': {
      const since = observation.hasOutput ? 'has sent nothing more' : 'has sent no output';
      return { kind: 'stalled_stream', message: `the model ${since} for ${duration(observation.silentMs)}` };
    }
    case 'no_progress': {
      const { idleMs, cause } = observation;
      const state =
        idleMs === undefined
          ? 'can never finish: nothing is left that could wake it'
          : `has made no progress for ${duration(idleMs)}`;
      return {
        kind: 'stuck_pipeline',
        message: `the pipeline ${state}${cause ? `, after ${describeFailure(cause)}` : ''}`,
        cause,
      };
    }
    case 'unhandled_rejection': {
      const { call } = observation;
      if (!(isFailure(call.outcome) || call.outcome === 'truncated') || outlivedAndFailed(call)) return undefined;
      return {
        kind: 'orphaned_promise',
        message: `a call ${describeTrouble(call)}, and nothing handled the rejection`,
        cause: causeOf(call),
      };
    }
    case 'returned_despite':
      return afterCalls(
        'swallowed_error',
        `the ${observation.scope.kind} returned normally, although`,
        observation.calls,
      );
    case 'returned_empty':
      return afterCalls('null_result', 'the agent returned an empty result after', observation.calls);
  }
}

function afterCalls(kind: Finding['kind'], what: string, calls: CallEvent[]): Finding | undefined {
  const last = calls.at(-1);
  if (!last) return undefined;
  const others = calls.length > 1 ? `, and ${calls.length - 1} more went wrong` : '';
  return {
    kind,
    message: `${what} a call to ${last.call.model} ${describeTrouble(last)}${others}`,
    cause: causeOf(last),
  };
}
