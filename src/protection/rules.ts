import type { Priority } from '../events/events.js';
import { currentSettings } from '../settings/current.js';
import type { AgentSetting, ProtectionSetting } from '../settings/settings.js';
import type { Scope } from '../tracking/scope.js';

const DEFAULTS: Required<ProtectionSetting> = {
  pacing: true,
  retries: true,
  promptChecks: true,
  streamErrors: true,
  maxRetries: 3,
  maxRetryWaitMs: 90_000,
  maxWaitMs: 600_000,
  maxWaiting: 100_000,
  maxPromptTokens: Infinity,
  fallbackAfterMs: 10_000,
};

export type Rules = Required<ProtectionSetting & AgentSetting>;

/** The settings that apply to a call made in this scope. */
export function rulesFor(scope: Scope | undefined): Rules {
  const { protection, agents } = currentSettings();
  const name = scope?.place.agent;
  const agent = name !== undefined && Object.hasOwn(agents, name) ? agents[name] : undefined;
  return { ...DEFAULTS, trim: false, ...protection, ...agent, priority: priorityIn(scope, agent?.priority) };
}

/** An agent's setting beats what the agent inherits, and yields to a priority that is set on it or within it. */
function priorityIn(scope: Scope | undefined, ofAgent: Priority | undefined): Priority {
  let outside = scope;
  while (ofAgent && outside && outside.place.agent === scope?.place.agent) outside = outside.parent;
  return (ofAgent && scope?.priority === outside?.priority ? ofAgent : scope?.priority) ?? 'normal';
}
