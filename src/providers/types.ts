import type { EstimatedUsage, LimitReading, Operation, Usage } from '../events/events.js';
import type { Failure, Outcome } from '../events/outcomes.js';

/** Request or response headers, by lower-case name. A web `Headers` fits. */
export interface HeaderSource {
  get(name: string): string | null | undefined;
}

/** What the URL of a POST says, when its path is that of a model API. Equal URLs may share one, so never change it. */
export interface Route {
  /** The name of the wire format, such as `openai.chat`. */
  format: string;
  operation: Operation;
  /** As the GenAI conventions name it. On a host that we do not know, the maker of the format. */
  provider: string;
  host: string;
  port: number;
  /** The host is a provider's own. */
  knownHost?: true;
  /** The host is one customer's, as an Azure resource is, or one that we do not know. */
  ownHost?: true;
  /** The URL alone shows that this is a model's API. */
  certain?: true;
  region?: string;
  /** Where the path gives them. */
  project?: string;
  model?: string;
  stream?: boolean;
}

export interface RequestFacts {
  model: string;
  stream: boolean;
  maxTokens?: number;
  /** How many answers were asked for, where that is more than one. */
  choices?: number;
  /** A cheap guess that does not count base64 media by its length. */
  estimatedInputTokens?: number;
}

/** What a response came to. */
export interface Answer {
  /** `truncated` for a stream without its terminal event, or a successful body that stops short. */
  outcome: Outcome;
  failure?: Failure;
  /** From the headers, and from an error that names its limit. */
  limits?: LimitReading[];
  usage?: Usage;
  /** Only for counts that are missing from `usage`, on a request that the model began to answer. */
  estimated?: EstimatedUsage;
  responseId?: string;
  responseModel?: string;
  finishReasons?: string[];
  reasoningOnly?: true;
}

/** Reads one response, of any status, as its decompressed bytes pass. It never throws, and its memory is bounded. */
export interface ResponseReader {
  /** The body is a stream of events, whatever the request asked for. */
  readonly streaming: boolean;
  /** Keeps no reference to `bytes`, which belong to the app. */
  push(bytes: Uint8Array): void;
  /** For a stall check, now and then. `events` grows with every model event, and not with keep-alives. */
  progress(): { events: number; hasOutput: boolean; complete: boolean };
  /** Judges by the bytes so far, which may be none. `whole` says that the body reached its end. Call it once. */
  finish(whole: boolean): Answer;
}
