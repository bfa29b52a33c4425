import type { Format } from '../formats/format.js';
import { isObject, parse } from '../json/values.js';
import { valueEnd } from '../json/walk.js';
import type { Reading } from '../reading.js';
import { awsEventStream } from './aws-event-stream.js';
import { Batcher } from './batcher.js';
import type { Body, Ending } from './body.js';
import { Events, fold, type Framing } from './events.js';
import { jsonObjects } from './json-streams.js';
import { serverSentEvents } from './sse.js';

/** The most that is held of one JSON body or one event, once media and vectors are cut out of it. */
const MAX_HELD_BYTES = 16 * 1024 * 1024;
const ABRIDGE_FROM_BYTES = 256 * 1024;
const LONG_BASE64 = /([",][\w+/-]{64})[\w+/-]{1024}[\w+/-]*/g;
const LONG_NUMBER_LIST = /(\[\s{0,64}-?\d[\d.eE+-]{0,32}),[\d.,eE+\s-]{256}[\d.,eE+\s-]*,/g;

const LEADING_SPACE = /^[\s\xef\xbb\xbf]+/;
const SSE_START = /^(?:data|event|id|retry)?:/;
const SSE_START_LENGTH = 'event:'.length;
const JSON_LINES_TYPE = /ndjson|jsonl|stream\+json/;

/** A JSON body or a stream of any framing. The first bytes say which, since gateways mislabel both. */
export class AnswerBody extends Batcher implements Body {
  streaming: boolean;
  readonly #format: Format;
  readonly #reading: Reading;
  readonly #hasJsonLines: boolean;
  #kind: Framing | 'json' | 'foreign' | undefined = undefined;
  #events: Events | undefined = undefined;
  #held = '';
  /** Doubles with what is held, so that a long event is not searched again for each chunk. */
  #nextLook = 0;
  #nextAbridging = ABRIDGE_FROM_BYTES;
  #taken = 0;
  #tooLong = false;

  constructor(format: Format, reading: Reading, contentType: string, askedForStream: boolean) {
    super();
    this.#format = format;
    this.#reading = reading;
    const isPlain = contentType.startsWith('application/json') && !contentType.startsWith('application/jsonl');
    const isLines = !isPlain && JSON_LINES_TYPE.test(contentType);
    this.#hasJsonLines = isLines || (askedForStream && format.jsonStream === 'lines');
    this.streaming = isPlain
      ? askedForStream && format.jsonStream !== undefined
      : isLines || contentType.includes('stream') || (askedForStream && !contentType.includes('html'));
  }

  activity(): number {
    this.flush();
    this.#look(false);
    return this.#events?.count ?? this.#taken;
  }

  end(whole: boolean): Ending {
    this.flush();
    this.#look(true);
    const events = this.#events;
    const reading = this.#reading;
    if (events) {
      events.catchUp();
      reading.generatedBytes += events.skippedTextBytes;
      if (reading.ended) return 'complete';
    }
    if (this.#tooLong) return 'too_long';
    if (events) return !reading.recognised && (events.count > 0 || events.unreadable > 0) ? 'foreign' : 'short';
    if (this.#kind === 'json') return this.#readJson();
    return this.#kind === 'foreign' || (whole && !this.streaming) ? 'foreign' : 'short';
  }

  protected take(text: string): void {
    this.#held += text;
    if (this.#kind !== undefined) this.#taken++;
    if (this.#held.length >= this.#nextLook) this.#look(false);
    if (this.#held.length >= this.#nextAbridging) this.#abridge();
  }

  #look(last: boolean): void {
    if (this.stopped) return;
    this.#kind ??= this.#sniff(last);
    if (this.#kind === 'foreign') return this.#stop();
    if (typeof this.#kind !== 'function') return;
    this.streaming = true;
    const events = (this.#events ??= new Events(this.#format, this.#reading));
    this.#held = this.#held.slice(this.#kind(this.#held, events, last));
    this.#nextLook = this.#held.length * 2;
    if (events.isHopeless) this.#stop();
  }

  #sniff(last: boolean): Framing | 'json' | 'foreign' | undefined {
    // The high byte of a frame's length.
    if (this.#held.charCodeAt(0) === 0 && this.streaming) return awsEventStream;
    const start = (this.#held = this.#held.replace(LEADING_SPACE, ''));
    if (start === '') return undefined;
    this.#taken++;
    if (start[0] === '{') return this.#hasJsonLines ? jsonObjects : 'json';
    if (start[0] === '[') return this.streaming ? jsonObjects : 'json';
    if (SSE_START.test(start)) return serverSentEvents;
    if (start.length >= SSE_START_LENGTH) return 'foreign';
    return last ? (this.streaming ? serverSentEvents : 'foreign') : undefined;
  }

  /** Cuts the middle out of base64 and of vectors, which leaves the JSON valid and its meaning the same. */
  #abridge(): void {
    this.#look(false);
    if (this.#kind !== awsEventStream)
      this.#held = this.#held.replace(LONG_BASE64, '$1').replace(LONG_NUMBER_LIST, '$1,');
    this.#nextLook = 0;
    this.#nextAbridging = Math.min(Math.max(this.#held.length * 2, ABRIDGE_FROM_BYTES), MAX_HELD_BYTES * 1.25);
    if (this.#held.length <= MAX_HELD_BYTES) return;
    this.#tooLong = true;
    this.#stop();
  }

  #stop(): void {
    this.stopped = true;
    this.#held = '';
  }

  #readJson(): Ending {
    const text = this.#held;
    this.#stop();
    const parsed = parse(text);
    if (parsed === undefined) return valueEnd(text, 0) === -1 ? 'short' : 'foreign';
    // Google wraps some errors in an array.
    const json: unknown = Array.isArray(parsed) ? parsed[0] : parsed;
    if (!isObject(json)) return 'foreign';
    fold(json, this.#format, this.#reading);
    // Gateways also send an error's fields bare.
    if (!this.#reading.recognised && (json.code || json.statusCode || json.message)) this.#reading.fail(json);
    return this.#reading.recognised ? 'complete' : 'foreign';
  }
}
