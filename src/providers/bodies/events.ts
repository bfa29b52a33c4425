import type { Format } from '../formats/format.js';
import { isFilled, isObject, parse, type Json } from '../json/values.js';
import type { Reading } from '../reading.js';

const GENERATED_TEXT =
  /"(?:content|text|delta|thinking|reasoning|reasoning_content|arguments|partial_json|input|generation|outputText|completion)": ?"([^"\\]*(?:\\.[^"\\]*){0,200})/g;
const SAMPLE_LENGTH = 2048;
/** After the first sample, one skipped stretch in this many is sampled. */
const SAMPLE_EVERY = 8;
const MAX_UNREADABLE_EVENTS = 1000;

/** Folds one body or event into a reading, with the error shapes that all formats share. */
export function fold(json: Json, format: Format, reading: Reading): void {
  if (isFilled(json.error) || json.type === 'error' || json.object === 'error') reading.fail(json);
  format.read(json, reading);
}

/** Takes a stream's events from its framing. Its start and end are parsed, and in between only those that matter. */
export class Events {
  /** Grows with model events, and not with keep-alives. */
  count = 0;
  /** Whole events that were not JSON objects. */
  unreadable = 0;
  readonly #format: Format;
  readonly #reading: Reading;
  #lastSkipped: string | undefined = undefined;
  #skips = 0;
  #sampledLength = 0;
  #sampledText = 0;
  #skippedLength = 0;

  constructor(format: Format, reading: Reading) {
    this.#format = format;
    this.#reading = reading;
  }

  get isHopeless(): boolean {
    return this.unreadable > MAX_UNREADABLE_EVENTS;
  }

  /** An estimate of the generated text in what was skipped. */
  get skippedTextBytes(): number {
    return this.#sampledLength && (this.#skippedLength * this.#sampledText) / this.#sampledLength;
  }

  /** The index, at or after `from`, of the next thing that must be parsed, or -1. */
  nextNotable(text: string, from: number): number {
    const reading = this.#reading;
    const { skim } = this.#format;
    if (!skim || reading.finishReasons || reading.ended) return from;
    const pattern = reading.hasOutput ? skim.answering : reading.reasoned ? skim.reasoning : undefined;
    if (!pattern) return from;
    pattern.lastIndex = from;
    return pattern.test(text) ? pattern.lastIndex - 1 : -1;
  }

  /** One event's JSON. `wrapper` is the key to put it under, for framings that name the event outside it. */
  offer(data: string, wrapper?: string): void {
    if (this.nextNotable(data, 0) === -1) this.skip(data, wrapper ? undefined : data);
    else this.read(data, wrapper);
  }

  /** Passes over model events, of which `last` is the last one's JSON. */
  skip(text: string, last: string | undefined): void {
    this.count++;
    this.#lastSkipped = last;
    this.#skippedLength += text.length;
    const skips = this.#skips++;
    if (this.#sampledLength >= SAMPLE_LENGTH && skips % SAMPLE_EVERY !== 0) return;
    const sample = text.slice(0, SAMPLE_LENGTH);
    this.#sampledLength += sample.length;
    GENERATED_TEXT.lastIndex = 0;
    for (let match; (match = GENERATED_TEXT.exec(sample));) this.#sampledText += match[1]?.length ?? 0;
  }

  read(data: string, wrapper?: string): void {
    if (this.isHopeless) return;
    this.catchUp();
    if (data.startsWith('[DONE]')) return this.#done();
    const json = parse(data);
    if (!isObject(json)) return void this.unreadable++;
    if (json.type === 'ping' || json.type === 'keepalive') return;
    this.count++;
    fold(wrapper ? { [wrapper]: json } : json, this.#format, this.#reading);
  }

  /** An event that its framing marks as an error, whatever it holds. */
  fail(data: string, type?: string): void {
    if (this.#reading.error) return;
    this.catchUp();
    this.count++;
    const json = parse(data);
    const error = isObject(json) ? json : { message: data };
    this.#reading.fail(type ? { ...error, type } : error);
  }

  /** Parses the last event that was skipped, since some providers keep a running count of usage in each. */
  catchUp(): void {
    if (this.#lastSkipped === undefined) return;
    const json = parse(this.#lastSkipped);
    this.#lastSkipped = undefined;
    const { generatedBytes } = this.#reading;
    if (isObject(json)) fold(json, this.#format, this.#reading);
    this.#reading.generatedBytes = generatedBytes;
  }

  /** Gateways add `[DONE]` to streams of any format, even to cut ones, so it only ends those whose own it is. */
  #done(): void {
    this.count++;
    if (this.#format.endsWithDone) this.#reading.recognised = this.#reading.ended = true;
  }
}

/** Hands on the whole events at the start of `text`, and gives back how much it used. `last`: no more will come. */
export type Framing = (text: string, events: Events, last: boolean) => number;
