import type { EstimatedUsage, Usage } from '../events/events.js';
import type { Outcome } from '../events/outcomes.js';
import { AnswerBody } from './bodies/answer-body.js';
import type { Body, Ending } from './bodies/body.js';
import { VectorBody } from './bodies/vector-body.js';
import { tokensIn } from './estimates.js';
import { errorIn } from './failures/details.js';
import { failedAnswer, isSuccess, type Exchange } from './failures/failure.js';
import { formatOf, generates } from './formats/list.js';
import { asBuffer } from './json/text.js';
import { readLimits } from './limits/headers.js';
import { Reading } from './reading.js';
import type { Answer, HeaderSource, RequestFacts, ResponseReader, Route } from './types.js';

const MAX_ERROR_BYTES = 65_536;
const ACCEPTED = 202;
const NOT_THE_FORMAT = { code: 'invalid_response' };

/** No prompt that reached a model has 0 tokens. Gateways write zeros where they have no count. */
function withoutPlaceholders({ output, reasoning }: Usage): Usage | undefined {
  return output ? { output, ...(reasoning !== undefined && { reasoning }) } : undefined;
}

class ErrorReader implements ResponseReader {
  readonly streaming = false;
  readonly #exchange: Exchange;
  #text = '';

  constructor(exchange: Exchange) {
    this.#exchange = exchange;
  }

  push(bytes: Uint8Array): void {
    const room = MAX_ERROR_BYTES - this.#text.length;
    if (room > 0 && bytes.length > 0) this.#text += asBuffer(bytes).toString('latin1', 0, room);
  }

  progress() {
    return { events: this.#text.length, hasOutput: false, complete: false };
  }

  finish(): Answer {
    return failedAnswer(errorIn(this.#text), this.#exchange);
  }
}

class SuccessReader implements ResponseReader {
  readonly #route: Route;
  readonly #exchange: Exchange;
  readonly #reading: Reading;
  readonly #body: Body;

  constructor(route: Route, exchange: Exchange) {
    const { request, headers } = exchange;
    const format = formatOf(route);
    this.#route = route;
    this.#exchange = exchange;
    this.#reading = new Reading(request.choices);
    this.#body = format.ends
      ? new VectorBody(format, this.#reading)
      : new AnswerBody(format, this.#reading, headers.get('content-type')?.toLowerCase() ?? '', request.stream);
  }

  get streaming(): boolean {
    return this.#body.streaming;
  }

  push(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#body.push(bytes);
  }

  progress() {
    const events = this.#body.activity();
    const { hasOutput, ended } = this.#reading;
    return { events, hasOutput: this.streaming ? hasOutput : events > 0, complete: ended };
  }

  finish(whole: boolean): Answer {
    const reading = this.#reading;
    const ending = this.#body.end(whole);
    if (!this.streaming) formatOf(this.#route).readHeaders?.(this.#exchange.headers, reading);
    if (reading.usage?.input === 0 && reading.verdict !== 'filtered')
      reading.usage = withoutPlaceholders(reading.usage);
    const answer = this.#judge(ending);
    if (this.#exchange.limits) answer.limits ??= this.#exchange.limits;
    if (reading.usage) answer.usage = reading.usage;
    if (reading.id) answer.responseId = reading.id;
    if (reading.model) answer.responseModel = reading.model;
    if (reading.finishReasons) answer.finishReasons = reading.finishReasons;
    if (!reading.hasOutput && (reading.reasoned || reading.usage?.reasoning)) answer.reasoningOnly = true;
    const estimated = this.#estimate(answer);
    if (estimated) answer.estimated = estimated;
    return answer;
  }

  #judge(ending: Ending): Answer {
    const { error, verdict, verdictReason } = this.#reading;
    if (error) return failedAnswer({ code: verdictReason, ...error }, this.#exchange);
    if (verdict === 'failed') return failedAnswer({ code: verdictReason }, this.#exchange);
    if (ending !== 'foreign') return { outcome: this.#outcome(ending) };
    return this.#exchange.status === ACCEPTED ? { outcome: 'queued' } : failedAnswer(NOT_THE_FORMAT, this.#exchange);
  }

  #outcome(ending: Ending): Outcome {
    const { verdict, queued, hasOutput } = this.#reading;
    if (ending === 'too_long') return 'unread';
    if (ending === 'short') return 'truncated';
    if (queued) return 'queued';
    if (verdict === 'output_limit' || verdict === 'filtered') return verdict;
    if (this.#wasCutSilently()) return 'output_limit';
    const mayBeSilent = verdict === 'silent' || this.#exchange.request.maxTokens === 0 || !generates(this.#route);
    return hasOutput || mayBeSilent ? 'ok' : 'empty';
  }

  /** llama.cpp and Ollama call a response `completed` even when the limit cut it. OpenAI itself is taken at its word. */
  #wasCutSilently(): boolean {
    const { request, headers } = this.#exchange;
    if (!request.maxTokens || this.#reading.usage?.output !== request.maxTokens) return false;
    return this.#route.format === 'openai.responses' && !this.#route.knownHost && !headers.get('openai-organization');
  }

  #estimate(answer: Answer): EstimatedUsage | undefined {
    const { usage, recognised, hasOutput, reasoned, generatedBytes } = this.#reading;
    const began = answer.failure ? hasOutput || reasoned : recognised || answer.outcome === 'unread';
    if (!began || answer.outcome === 'queued') return undefined;
    const input = usage?.input === undefined ? this.#exchange.request.estimatedInputTokens : undefined;
    const lacksOutput = usage?.output === undefined && generates(this.#route) && (hasOutput || reasoned);
    if (!lacksOutput) return input === undefined ? undefined : { input };
    const output = Math.max(1, tokensIn(generatedBytes));
    return input === undefined ? { output } : { input, output };
  }
}

/** A reader for one response, of any status. `now` is when its headers came, for resets that are given as instants. */
export function readResponse(
  route: Route,
  request: RequestFacts,
  status: number,
  headers: HeaderSource,
  now: number,
): ResponseReader {
  const exchange = { request, status, headers, now, limits: readLimits(route, headers, now) };
  return isSuccess(status) ? new SuccessReader(route, exchange) : new ErrorReader(exchange);
}
