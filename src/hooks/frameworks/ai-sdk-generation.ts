import type { CallEvent } from '../../events/events.js';
import { isFailure } from '../../events/outcomes.js';
import type { Context } from '../../tracking/context.js';
import { type LoopOptions, Retries } from './retries.js';
import type { Run } from './run.js';

/** The app's side of a generation, which the tracing channel leaves out. It changes as the app uses the result. */
export interface Caller extends LoopOptions {
  /** It has asked for a promise of the stream's result, which rejects if the stream fails. */
  awaitsResult?: true;
}

export interface AiContext extends Context {
  generation?: Generation;
  /** Of the generation that is about to begin. */
  caller?: Caller;
  /** Of the `ToolLoopAgent` that is about to generate. */
  agentId?: unknown;
}

/** The channel does not carry a stream's text, so a result is judged by the last answer on the wire. */
function gaveOutput(event: CallEvent | undefined): boolean {
  if (!event) return true;
  if (event.outcome === 'empty' || event.reasoningOnly) return false;
  const cutShort = isFailure(event.outcome) || event.outcome === 'truncated' || event.outcome === 'filtered';
  return !cutShort || !!(event.usage?.output || event.estimated?.output);
}

/** One use of `generateText`, `streamText`, `generateObject` or `streamObject`. */
export class Generation {
  /** Absent for what is no more than a model call. */
  readonly run: Run | undefined;
  readonly retries: Retries;
  readonly #caller: Caller;
  readonly #streams: boolean;

  constructor(run: Run | undefined, caller: Caller, maxRetries: number, streams: boolean) {
    this.run = run;
    this.retries = new Retries(maxRetries, caller);
    this.#caller = caller;
    this.#streams = streams;
    if (streams) run?.stream();
  }

  finished(): void {
    this.retries.end();
    if (this.#streams && isFailure(this.retries.call?.event?.outcome ?? 'ok')) this.#failedInSilence();
    else this.run?.returned(this.#output);
  }

  failed(error: unknown): void {
    this.retries.end(error);
    if (this.#streams && !this.#caller.awaitsResult) this.#failedInSilence(error);
    else this.run?.threw(error, this.#caller.signal);
  }

  #failedInSilence(error?: unknown): void {
    this.run?.failedInSilence(error, this.#output, this.#caller.signal);
  }

  get #output(): true | undefined {
    return gaveOutput(this.retries.call?.event) || undefined;
  }
}
