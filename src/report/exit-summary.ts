import type { AttemptEvent, Output, Place } from '../events/events.js';
import { isLimit } from '../events/outcomes.js';
import { printable, writeStderr } from '../platform/terminal.js';
import { count, counted, duration, NO_AGENT, OTHERS, tokens } from './format.js';
import { RUN_VARIABLE } from './log/records.js';

const MAX_AGENTS = 20;

interface AgentTally {
  calls: number;
  requests: number;
  limited: number;
  hiddenRetries: number;
  input?: number;
  output?: number;
  inputEstimated?: true;
  outputEstimated?: true;
}

function addAttempt(tally: AgentTally, { outcome, usage, estimated }: AttemptEvent): void {
  tally.requests++;
  if (isLimit(outcome)) tally.limited++;
  const input = usage?.input ?? estimated?.input;
  const output = usage?.output ?? estimated?.output;
  if (input !== undefined) tally.input = (tally.input ?? 0) + input;
  if (output !== undefined) tally.output = (tally.output ?? 0) + output;
  if (estimated?.input) tally.inputEstimated = true;
  if (estimated?.output) tally.outputEstimated = true;
}

/** The name comes last, so that its width cannot bend the columns. */
function agentLines(agents: Map<string, AgentTally>): string[] {
  const heads = ['calls', 'requests', 'limited', 'hidden retries', 'tokens in', 'tokens out'];
  const row = (cells: string[], name: string) =>
    `${cells.map((cell, index) => cell.padStart(Math.max(heads[index]!.length, 9) + 2)).join('')}  ${name}`;
  const size = (tally: AgentTally) => (tally.input ?? 0) + (tally.output ?? 0);
  const rows = [...agents]
    .sort(([, a], [, b]) => size(b) - size(a))
    .map(([name, { calls, requests, limited, hiddenRetries, input, output, inputEstimated, outputEstimated }]) => {
      const counts = [calls, requests, limited, hiddenRetries].map(count);
      return row([...counts, tokens(input, inputEstimated), tokens(output, outputEstimated)], printable(name));
    });
  return [row(heads, 'agent'), ...rows];
}

/** Keeps a small tally and prints it at exit, if `wanted()` says so then. Under `ratewatch run` the report does. */
export function createExitSummary(wanted: () => boolean): Output {
  const agents = new Map<string, AgentTally>();
  const anomalies = new Map<string, number>();
  let hiddenRetries = 0;
  let hiddenRetryMs = 0;

  function tallyOf({ agent = NO_AGENT }: Place): AgentTally {
    const name = agents.size < MAX_AGENTS || agents.has(agent) ? agent : OTHERS;
    let tally = agents.get(name);
    if (!tally) agents.set(name, (tally = { calls: 0, requests: 0, limited: 0, hiddenRetries: 0 }));
    return tally;
  }

  function summary(): string {
    const lines = ['ratewatch: LLM calls of this process', ...agentLines(agents)];
    if (hiddenRetries > 0) {
      const retries = counted(hiddenRetries, 'retry', 'retries');
      lines.push(`  ${retries} that the app never saw cost ${duration(hiddenRetryMs)}.`);
    }
    const found = [...anomalies].map(([kind, times]) => `${count(times)} ${kind}`);
    lines.push(`  Anomalies: ${found.join(', ') || 'none'}.`);
    lines.push('  For limits, cost and causes: npx ratewatch run -- <command>. RATEWATCH_QUIET=1 hides this.');
    return `${lines.join('\n')}\n`;
  }

  return {
    write(event) {
      if (event.type === 'attempt') addAttempt(tallyOf(event.call.place), event);
      else if (event.type === 'anomaly') anomalies.set(event.kind, (anomalies.get(event.kind) ?? 0) + 1);
      else if (event.type === 'call') {
        const tally = tallyOf(event.call.place);
        tally.calls++;
        if (!event.hiddenRetries) return;
        tally.hiddenRetries += event.attempts - 1;
        hiddenRetries += event.attempts - 1;
        hiddenRetryMs += event.retryMs ?? 0;
      }
    },
    close() {
      if (agents.size > 0 && !process.env[RUN_VARIABLE] && wanted()) writeStderr(summary());
    },
  };
}
