import type { AnomalyEvent, AttemptEvent, CallEvent, CallInfo } from '../events/events.js';
import type { Observation } from '../events/observations.js';
import { ANOMALY_SEVERITIES } from '../events/outcomes.js';
import type { IgnoreSetting } from '../settings/settings.js';
import { CALL_RULES } from './call-rules.js';
import type { Finding } from './finding.js';
import { judgeObservation } from './observation-rules.js';
import { describeFailure } from './wording.js';

type Subject = Pick<AnomalyEvent, 'at' | 'place' | 'call' | 'pool'>;

/** Turns what tracking saw into anomalies, less those that the user has muted. */
export class Detector {
  readonly #ignored: () => readonly IgnoreSetting[];
  readonly #raise: (anomaly: AnomalyEvent) => void;
  readonly #outOfQuota = new WeakSet<CallInfo>();

  constructor(ignored: () => readonly IgnoreSetting[], raise: (anomaly: AnomalyEvent) => void) {
    this.#ignored = ignored;
    this.#raise = raise;
  }

  /** Not left to the end of the call, since an SDK may sleep out a wait of days. */
  attempt({ outcome, failure, call, pool, endedAt }: AttemptEvent): void {
    if (outcome !== 'quota_exhausted' || !failure || this.#outOfQuota.has(call)) return;
    this.#outOfQuota.add(call);
    const finding = {
      kind: 'quota_exhausted',
      message: `ran into ${describeFailure(failure)}`,
      cause: failure,
    } as const;
    this.#report(finding, { at: endedAt, place: call.place, call, pool });
  }

  call(event: CallEvent): void {
    if (event.outcome === 'ok' && !event.limited) return;
    for (const rule of CALL_RULES) this.#report(rule(event), subjectOf(event));
  }

  observation(observation: Observation): void {
    const { at } = observation;
    const finding = judgeObservation(observation);
    if (observation.type === 'unhandled_rejection') this.#report(finding, { ...subjectOf(observation.call), at });
    else if (observation.type === 'stall')
      this.#report(finding, { at, place: observation.call.place, call: observation.call, pool: observation.pool });
    else {
      const behind = 'calls' in observation ? observation.calls.at(-1) : undefined;
      // A pipeline that swallows an agent's failure has no agent of its own, and the one that failed is the news.
      const place = { ...observation.scope.place, agent: observation.scope.place.agent ?? behind?.call.place.agent };
      this.#report(finding, { at, place, pool: behind?.pool });
    }
  }

  #report(finding: Finding | undefined, subject: Subject): void {
    if (!finding) return;
    const { kind } = finding;
    const { agent } = subject.place;
    if (this.#ignored().some((rule) => (rule.kind ?? kind) === kind && (rule.agent ?? agent) === agent)) return;
    this.#raise({ type: 'anomaly', ...subject, ...finding, severity: finding.severity ?? ANOMALY_SEVERITIES[kind] });
  }
}

function subjectOf({ endedAt, call, pool }: CallEvent): Subject {
  return { at: endedAt, place: call.place, call, pool };
}
