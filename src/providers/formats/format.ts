import type { Operation } from '../../events/events.js';
import type { Members } from '../json/members.js';
import type { Json } from '../json/values.js';
import type { Reading } from '../reading.js';
import type { HeaderSource, Route } from '../types.js';

/** The settings of a request. `model` and `stream` are read by the caller, since all formats spell them alike. */
export interface Asked {
  maxTokens?: number;
  choices?: number;
  /** Stands in for a missing `model`. */
  agent?: unknown;
}

/**
 * Which events in the middle of a stream are worth parsing. Both are global patterns, matched against raw text.
 * A needless match costs only time. The last event before a match, and all after a finish reason, are parsed anyway.
 */
export interface Skim {
  /** Once there is output: errors and finishes. */
  answering: RegExp;
  /** While there is only reasoning: the same, and any output. Without it, every event is parsed until then. */
  reasoning?: RegExp;
}

/** One wire format. */
export interface Format {
  name: string;
  operation: Operation;
  /** The provider's name on a host that we do not know. */
  maker: string;
  /** The last word of each of its paths, which rules out other URLs cheaply. */
  endings: string[];
  /** Matches the decoded path. It may capture `model`, and `stream` if the path asks for one. */
  path: RegExp;
  /** Paths that nothing but a model's API would have. */
  certainPath?: RegExp;
  /** Headers that only this API's clients send. */
  hasSignature?(headers: HeaderSource): boolean;
  /** Whether a request is this API's, where the host does not settle it. */
  fits(body: Members, route: Route, headers: HeaderSource): boolean;
  asked?(body: Members): Asked;
  /** Folds in a whole body or one event of a stream. Top-level errors are read by the caller. */
  read(json: Json, reading: Reading): void;
  readHeaders?(headers: HeaderSource, reading: Reading): void;
  skim?: Skim;
  /** `data: [DONE]` is a terminal event of its streams. */
  endsWithDone?: true;
  /** How it streams under a plain JSON content type. */
  jsonStream?: 'array' | 'lines';
  /** For answers that are mostly vectors: the members worth finding at the two ends of the body. */
  ends?: string[];
}

/** Adds the signs of output to the pattern for a stream that is answering. */
export function skim(answering: RegExp, output: RegExp): Skim {
  return {
    answering: new RegExp(answering, 'g'),
    reasoning: new RegExp(`${answering.source}|${output.source}`, 'g'),
  };
}
