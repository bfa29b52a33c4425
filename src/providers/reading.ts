import type { Usage } from '../events/events.js';
import type { Json } from './json/values.js';
import { identifier } from './names.js';

/**
 * What a finish reason means. `silent` needs no output to be a good answer, as with a refusal or a paused turn.
 * One that a format does not list is a normal finish, since the lists keep growing.
 */
export type Verdict = 'silent' | 'output_limit' | 'filtered' | 'failed';
export type Verdicts = ReadonlyMap<string, Verdict>;

const GRAVITY: Record<Verdict, number> = { silent: 1, output_limit: 2, filtered: 3, failed: 4 };
const FINISH_REASON = /^[a-z][a-z_]{0,39}$/i;
const MAX_CHOICES = 128;

export function verdicts(reasons: Partial<Record<Verdict, string[]>>): Verdicts {
  const entries = Object.entries(reasons) as [Verdict, string[]][];
  return new Map(entries.flatMap(([verdict, names]) => names.map((name) => [name, verdict] as const)));
}

/** What has been learned of one successful response. Formats fold their bodies and events into it. */
export class Reading {
  /** Something in it had the format's shape. */
  recognised = false;
  /** The terminal event was seen. */
  ended = false;
  queued = false;
  hasOutput = false;
  reasoned = false;
  /** The size of the text, reasoning and tool arguments, for an estimate. */
  generatedBytes = 0;
  usage: Usage | undefined = undefined;
  id: string | undefined = undefined;
  model: string | undefined = undefined;
  finishReasons: string[] | undefined = undefined;
  verdict: Verdict | undefined = undefined;
  /** The finish reason behind `verdict`. */
  verdictReason: string | undefined = undefined;
  /** The provider's error, as sent. It goes no further than the classifier. */
  error: Json | undefined = undefined;
  #choices: number;
  #finishedChoices: number[] | undefined = undefined;

  constructor(choices = 1) {
    this.#choices = Math.min(choices, MAX_CHOICES);
  }

  identify(id: unknown, model: unknown): void {
    this.recognised = true;
    this.id ??= identifier(id);
    this.model ??= identifier(model);
  }

  text(value: unknown): void {
    if (typeof value !== 'string') return;
    this.generatedBytes += value.length;
    this.hasOutput ||= value.trim() !== '';
  }

  /** Any sign of reasoning, with its text where that is given. */
  reasoning(value?: unknown): void {
    this.reasoned = true;
    if (typeof value === 'string') this.generatedBytes += value.length;
  }

  /** Output other than text: a tool call, an image, a kind that we do not know. */
  otherOutput(toolArguments?: unknown): void {
    this.hasOutput = true;
    if (typeof toolArguments === 'string') this.generatedBytes += toolArguments.length;
  }

  /** Later counts replace earlier ones, and are never added to them. */
  report(counts: Usage): void {
    if (counts.input === undefined && counts.output === undefined) return;
    const usage = (this.usage ??= {});
    if (counts.input !== undefined) usage.input = counts.input;
    if (counts.output !== undefined) usage.output = counts.output;
    if (counts.cacheRead !== undefined) usage.cacheRead = counts.cacheRead;
    if (counts.cacheWrite !== undefined) usage.cacheWrite = counts.cacheWrite;
    if (counts.reasoning !== undefined) usage.reasoning = counts.reasoning;
  }

  finish(reason: unknown, meanings: Verdicts): void {
    if (typeof reason !== 'string' || !FINISH_REASON.test(reason)) return;
    const reasons = (this.finishReasons ??= []);
    if (reasons.length < MAX_CHOICES) reasons.push(reason);
    const verdict = meanings.get(reason);
    if (verdict) this.judge(verdict, reason);
  }

  /** The gravest verdict stands. */
  judge(verdict: Verdict, reason?: string): void {
    if (this.verdict && GRAVITY[this.verdict] >= GRAVITY[verdict]) return;
    this.verdict = verdict;
    this.verdictReason = reason;
  }

  /** For formats whose stream is over when each of its choices has a finish reason. */
  choice(index: unknown, reason: unknown, meanings: Verdicts): void {
    if (!reason) return;
    const position = typeof index === 'number' ? index : 0;
    const finished = (this.#finishedChoices ??= []);
    const isNew = !finished.includes(position) && finished.length < MAX_CHOICES;
    if (isNew) finished.push(position);
    // Some servers repeat the reason in later chunks.
    if (isNew || !this.finishReasons?.includes(reason as string)) this.finish(reason, meanings);
    if (finished.length >= this.#choices) this.ended = true;
  }

  /** The first error is the cause. */
  fail(error: Json): void {
    this.error ??= error;
  }
}
