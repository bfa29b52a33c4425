// Mastra's agents run on workflows of its own, with a dozen steps, which we keep apart from the app's.
import { currentScope } from '../../../tracking/context.js';
import { patch } from '../../patch.js';
import { within } from '../follow.js';
import { openStep, Run, safely } from '../run.js';
import { currentAgent, endRetries, type Method, runModelStep } from './agents.js';

interface Engine {
  executeSleepDuration: Method<unknown>;
  executeSleepUntilDate: Method<unknown>;
  options?: { tracingPolicy?: { internal?: number } };
  execute(params: { workflowId: string }): Promise<WorkflowResult>;
  executeStepWithRetry(id: string, runStep: () => Promise<unknown>, params: { workflowId: string }): Promise<unknown>;
}

interface WorkflowResult {
  status?: string;
  error?: unknown;
}

/** The bit of a tracing policy by which Mastra hides a workflow. */
const INTERNAL_WORKFLOW = 1;
const AGENT_LOOP = 'agentic-loop';
const MODEL_STEP = 'llm-execution';

function isInternal(engine: Engine): boolean {
  return !!currentAgent() || !!((engine.options?.tracingPolicy?.internal ?? 0) & INTERNAL_WORKFLOW);
}

const openWorkflow = safely((engine: Engine, id: string) => (isInternal(engine) ? undefined : Run.openFlow(id)));

/** Gives the function to run for each try of a step. */
const watchStep = safely((engine: Engine, id: string, runStep: () => Promise<unknown>, workflowId: string) => {
  const name = id.slice(`workflow.${workflowId}.step.`.length);
  const agent = currentAgent();
  if (agent && name === MODEL_STEP) return () => runModelStep(agent, runStep);
  return isInternal(engine) ? runStep : () => within(openStep(name), runStep);
});

/** A workflow that sleeps for a day is not stuck. */
function watchSleep(original: Method<unknown>): Method<unknown> {
  return function (this: Engine, ...args) {
    const scope = currentScope();
    scope?.sleeping(1);
    return original.apply(this, args).finally(() => scope?.sleeping(-1));
  };
}

const patchedEngines = new WeakSet<Engine>();

export function patchEngine(prototype: Engine): void {
  if (patchedEngines.has(prototype)) return;
  patchedEngines.add(prototype);
  patch(prototype, 'executeSleepDuration', watchSleep);
  patch(prototype, 'executeSleepUntilDate', watchSleep);
  patch(
    prototype,
    'execute',
    (original) =>
      function (this: Engine, params) {
        // A stream that nobody reads never ends, though its loop does.
        const agent = params.workflowId === AGENT_LOOP && currentAgent();
        if (agent) return original.call(this, params).finally(() => endRetries(agent));
        return within(openWorkflow(this, params.workflowId), () => original.call(this, params), {
          // A workflow that fails still resolves, and says so in its status.
          returned(run, { status, error }) {
            if (status === 'failed') run.threw(error);
            else run.end(status === 'canceled' ? 'cancelled' : 'ok');
          },
        });
      },
  );
  patch(
    prototype,
    'executeStepWithRetry',
    (original) =>
      function (this: Engine, id, runStep, params) {
        return original.call(this, id, watchStep(this, id, runStep, params?.workflowId) ?? runStep, params);
      },
  );
}
