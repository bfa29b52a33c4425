import type { Query } from '../queries.js';
import type { Label } from '../series.js';
import type { ThresholdName, Thresholds } from '../thresholds.js';

export interface Plot {
  promql: string;
  /** One query, or several where Datadog cannot merge them. */
  datadog: string | string[];
  /** The labels that name each series, and a word to put after them. */
  by: readonly Label[];
  note?: string;
}

export interface Panel {
  title: string;
  description: string;
  /** One number now; lines or bars over time; or a list with the largest first. */
  view: 'number' | 'lines' | 'bars' | 'ranking';
  unit: 'count' | 'share' | 'seconds';
  plots: Plot[];
  /** The values at which it turns orange and then red. `any` is red from 1. */
  marks?: readonly ThresholdName[] | 'any';
  /** The days that it covers, whatever time the dashboard shows. */
  days?: number;
  /** How Datadog makes one value from the points of a number or a ranking. */
  reduce?: 'last' | 'sum' | 'max';
}

export interface Section {
  title: string;
  /** Its queries read weeks of data, so they run only once it is opened. */
  collapsed?: true;
  panels: Panel[];
}

export function plot(by: readonly Label[], query: (by: readonly Label[]) => Query, note?: string): Plot {
  return { ...query(by), by, note };
}

export function markValues({ marks = [] }: Panel, thresholds: Thresholds): { value: number; isCritical: boolean }[] {
  if (marks === 'any') return [{ value: 1, isCritical: true }];
  return marks.map((name, index) => ({ value: thresholds[name], isCritical: index > 0 }));
}
