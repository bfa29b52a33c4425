import type { Priority } from '../events/events.js';
import type { AnomalyKind } from '../events/outcomes.js';

/** Limits for the pools that match. `provider`, `region` and `model` may hold `*`; one left out matches anything. */
export interface LimitSetting {
  provider?: string;
  region?: string;
  model?: string;
  /** Names the account, for providers whose responses do not. */
  account?: string;
  /** Makes the matching models one pool of this name, for models that share a quota. */
  group?: string;
  rpm?: number;
  tpm?: number;
  inputTpm?: number;
  outputTpm?: number;
  rpd?: number;
  tpd?: number;
  concurrency?: number;
}

export interface IgnoreSetting {
  kind?: AnomalyKind;
  agent?: string;
}

export interface ProtectionSetting {
  pacing?: boolean;
  retries?: boolean;
  promptChecks?: boolean;
  streamErrors?: boolean;
  /** For each run of a pipeline: its retries, and its time spent waiting for them. */
  maxRetries?: number;
  maxRetryWaitMs?: number;
  /** For the line of each pool: one call's time in it, and its length. */
  maxWaitMs?: number;
  maxWaiting?: number;
  maxPromptTokens?: number;
  /** The wait beyond which a call moves to a fallback model. */
  fallbackAfterMs?: number;
}

export interface AgentSetting extends Pick<ProtectionSetting, 'maxWaitMs' | 'maxPromptTokens' | 'fallbackAfterMs'> {
  priority?: Priority;
  /** Trims a prompt to `maxPromptTokens`, in place of refusing it. */
  trim?: boolean;
}

export interface Settings {
  log?: string;
  quiet: boolean;
  disabled: boolean;
  stallMs: number;
  stuckMs: number;
  protect: boolean | 'shadow';
  /** Absent unless the user named one. */
  store?: string;
  limits: LimitSetting[];
  fallbacks: Record<string, string[]>;
  protection: ProtectionSetting;
  agents: Record<string, AgentSetting>;
  ignore: IgnoreSetting[];
}

export const DEFAULT_SETTINGS: Settings = {
  quiet: false,
  disabled: false,
  stallMs: 120_000,
  stuckMs: 600_000,
  protect: false,
  limits: [],
  fallbacks: {},
  protection: {},
  agents: {},
  ignore: [],
};
