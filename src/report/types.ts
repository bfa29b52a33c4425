// The report, as `--json` prints it. Times are ISO 8601, shares are fractions, and what is unknown is absent.
import type { Failure, LimitKind, Severity } from '../events/outcomes.js';
import type { ReadCounts } from './log/read-logs.js';
import type { OpenCalls } from './log/records.js';

export interface Finding {
  severity: Severity;
  /** Of the anomalies that it sums up, if it is about any. */
  kind?: string;
  text: string;
  advice?: string;
}

export interface Spending {
  requests: number;
  /** Requests that met a rate limit, a spent quota or overload. */
  limited: number;
  inputTokens?: number;
  outputTokens?: number;
  /** The parts of the two counts above that are our estimate. */
  estimatedInputTokens: number;
  estimatedOutputTokens: number;
  /** Of the models that have a price. */
  costUsd?: number;
  unpricedModels: string[];
}

export interface CallCounts {
  calls: number;
  failedCalls: number;
  retries: number;
  hiddenRetries: number;
  hiddenRetryMs: number;
}

export type AgentReport = { agent: string } & CallCounts & Spending;
export type ModelReport = { provider: string; model: string } & Spending;

/** The most that was used in any one window, beside the limit for that window. */
export interface LimitUse {
  kind: LimitKind;
  windowMs: number;
  limit?: number;
  peak: number;
  peakAt: string;
  topAgent: string;
  /** That agent's part of the peak. */
  topAgentUse: number;
}

export interface PoolReport {
  pool: string;
  provider: string;
  models: string[];
  requests: number;
  rateLimited: number;
  quotaExhausted: number;
  overloaded: number;
  peakRpm: number;
  peakTpm?: number;
  peakConcurrency: number;
  concurrencyLimit?: number;
  /** The fullest first. */
  limits: LimitUse[];
}

export interface PipelineReport {
  pipeline: string;
  runs: number;
  failed: number;
  /** Begun, with no end in the log. */
  unfinished: number;
  p50Ms?: number;
  p95Ms?: number;
}

/** Anomalies of one kind, in one place, with one class of cause. */
export interface AnomalyReport {
  kind: string;
  severity: Severity;
  count: number;
  pipeline?: string;
  agent?: string;
  step?: string;
  /** Only outside any scope, where nothing else says what they are about. */
  pool?: string;
  /** Of the first of them, as is the message. */
  cause?: Failure;
  message: string;
  remedy?: string;
  firstAt: string;
  lastAt: string;
}

export interface ProtectionReport {
  action: string;
  /** Only recorded, not done. */
  shadow: boolean;
  count: number;
  waitedMs: number;
}

export interface Report {
  version: 1;
  from?: string;
  to?: string;
  findings: Finding[];
  totals: CallCounts & Spending;
  agents: AgentReport[];
  models: ModelReport[];
  pools: PoolReport[];
  pipelines: PipelineReport[];
  anomalies: AnomalyReport[];
  protection: ProtectionReport[];
  /** In flight when the log ended, and so in none of the figures. */
  openCalls: OpenCalls[];
  /** `dropped` counts what the recording processes let go. */
  log: ReadCounts & { dropped: number };
}
