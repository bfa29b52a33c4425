import type { IncomingHttpHeaders } from 'node:http';

export const PROVIDER_NAMES = [
  'openai',
  'azure',
  'groq',
  'openrouter',
  'mistral',
  'anthropic',
  'gemini',
  'vertex',
  'bedrock',
  'cohere',
] as const;
export type ProviderName = (typeof PROVIDER_NAMES)[number];

export type Json = Record<string, unknown>;
export type HeaderMap = Record<string, string>;

/** Input includes the cache counts, and output includes reasoning. Each format reports them in its own way. */
export interface TokenUsage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  reasoning: number;
}

/** A request to a model, and what has become of it so far. */
export interface SimulatedRequest {
  /** From 1, in order of arrival. */
  id: number;
  /** On the simulator's clock. */
  at: number;
  provider: ProviderName;
  /** The wire format, such as `openai.chat`. */
  api: string;
  model: string;
  stream: boolean;
  /** With its query string. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Json;
  rawBody: string;
  /** The text of the system prompt and the messages, one a line. */
  prompt: string;
  inputTokens: number;
  maxTokens?: number;
  /** Absent until the response's headers are sent. */
  status?: number;
  /** The enforced limit that refused it. */
  limited?: LimitName;
  /** Set once an answer has been sent whole. */
  usage?: TokenUsage;
  /** Bytes of the response's body written so far, before compression. */
  bytesSent: number;
  endedAt?: number;
  /** The client left before the response ended. */
  aborted?: true;
}

export type MeterName = 'rpm' | 'tpm' | 'itpm' | 'otpm' | 'rpd' | 'tpd';
export type LimitName = MeterName | 'concurrency' | 'contextTokens';
export type Refill = 'continuous' | 'fixed';

export interface Reading {
  limit: number;
  remaining: number;
  /** Time until the limit is whole again. */
  resetMs: number;
  windowMs: number;
}
export type Readings = Partial<Record<MeterName, Reading>>;

/** Why a request fails, before a provider puts it in its own words. */
export interface Problem {
  kind: 'rate_limit' | 'daily' | 'spend' | 'overload' | 'over_limit' | 'context' | 'status';
  name: LimitName;
  limit: number;
  used: number;
  requested: number;
  waitMs?: number;
  /** For the kind `status`. */
  status: number;
}

export interface ProviderError {
  status: number;
  message: string;
  type?: string;
  code?: string;
  details?: unknown;
  headers?: HeaderMap;
}

export interface Provider {
  refill: Refill;
  /** What it takes from a token limit when a request arrives. */
  reserve(request: SimulatedRequest): number;
  /** What the request has cost once it is answered. Without this, the reservation stands. */
  settle?(request: SimulatedRequest, usage: TokenUsage): number;
  /** A refused request still counts against the request limit. */
  countsRefused?: true;
  headers(readings: Readings, request: SimulatedRequest): HeaderMap;
  explain(problem: Problem, request: SimulatedRequest): ProviderError;
  errorBody(error: ProviderError): Json;
}

export interface ToolCall {
  id: string;
  name: string;
  input: Json;
}

export type Finish = 'stop' | 'tool' | 'length' | 'refusal';

/** What the model says, in no particular format. */
export interface Answer {
  text: string;
  /** The text as it is streamed. */
  pieces: string[];
  reasoning?: string;
  toolCalls: ToolCall[];
  finish: Finish;
  /** Sent as it is, in place of the format's word for `finish`. */
  finishReason?: string;
  usage: TokenUsage;
  reportsUsage: boolean;
}

/** Follows each piece of output in a stream. Pacing and faults take effect there. */
export const CHUNK_END = Symbol('chunk end');
export type StreamEvents = Iterable<Json | typeof CHUNK_END>;
export type Frame = string | Uint8Array;

export interface StreamFormat {
  contentType: string;
  events(answer: Answer, request: SimulatedRequest): StreamEvents;
  frame(event: Json): Frame;
  /** Sent after the last event. */
  trailer?: string;
  keepAlive: Frame;
  errorFrame(error: ProviderError, errorBody: Json, request: SimulatedRequest): Frame;
}

/** What the path and headers say of a request. The body says the rest. */
export interface Route {
  provider: ProviderName;
  model?: string;
  stream?: boolean;
}

export interface Format {
  api: string;
  route(pathname: string, headers: IncomingHttpHeaders): Route | undefined;
  /** The parts of the body that hold the prompt. */
  prompt(body: Json): unknown[];
  maxTokens?(body: Json): unknown;
  body(answer: Answer, request: SimulatedRequest): Json;
  headers?(answer: Answer): HeaderMap;
  /** Absent where nothing is generated, as for embeddings. */
  stream?: StreamFormat;
}
