import type { LimitKind } from '../../events/outcomes.js';
import type { Uses } from '../tally/uses.js';

export interface Timeline {
  from: number;
  stepMs: number;
  steps: number;
}

export function stepOf({ from, stepMs, steps }: Timeline, at: number): number {
  return Math.max(0, Math.min(steps - 1, Math.floor((at - from) / stepMs)));
}

/**
 * For each step of the timeline, what each band was charged in the trailing window, at the fullest moment of that step.
 * So the chart's highest point is the report's peak, however long the log.
 */
export function stackedUse(
  { order, at, agent, charges }: Uses,
  { kind, windowMs }: { kind: LimitKind; windowMs: number },
  timeline: Timeline,
  bands: { count: number; ofAgent: number[] },
): number[][] {
  const amounts = charges[kind];
  const held = Array.from({ length: bands.count }, () => 0);
  let [total, next, oldest] = [0, 0, 0];
  const change = (row: number, sign: number) => {
    held[bands.ofAgent[agent[row]!]!]! += amounts[row]! * sign;
    total += amounts[row]! * sign;
  };
  const expire = (time: number) => {
    while (oldest < next && at[order[oldest]!]! <= time - windowMs) change(order[oldest++]!, -1);
  };

  return Array.from({ length: timeline.steps }, (_, step) => {
    expire(timeline.from + step * timeline.stepMs);
    let fullest = { total, held: [...held] };
    while (next < order.length && stepOf(timeline, at[order[next]!]!) <= step) {
      const row = order[next++]!;
      change(row, 1);
      expire(at[row]!);
      if (total > fullest.total) fullest = { total, held: [...held] };
    }
    return fullest.held;
  });
}

/** How many of the times fall in each of a smaller number of slots, for marks that must not overlap. */
export function countBySlot(times: Iterable<number>, slots: Timeline): Map<number, number> {
  const counts = new Map<number, number>();
  for (const at of times) counts.set(stepOf(slots, at), (counts.get(stepOf(slots, at)) ?? 0) + 1);
  return new Map([...counts].sort(([a], [b]) => a - b));
}
