import { now } from '../platform/clock.js';
import { fourCharactersEach } from './answer.js';
import { Books, type Totals } from './books.js';
import type { World } from './exchange.js';
import { Limiter } from './limiter.js';
import { matcher } from './match.js';
import {
  checkLimits,
  checkReply,
  checkSettings,
  type LimitRule,
  type Match,
  type Reply,
  type ReplyPicker,
  type SimulatorOptions,
} from './options.js';
import { Script } from './script.js';
import { openServers } from './server.js';
import type { ProviderName, SimulatedRequest } from './types.js';

export interface HeldResponse {
  /** Resolves when the request has come. */
  arrived: Promise<SimulatedRequest>;
  release(): void;
}

export interface Simulator {
  /** The origin that speaks HTTP/1.1. */
  url: string;
  /** The base URL to give to each provider's own SDK. Bedrock's speaks cleartext HTTP/2. */
  urls: Record<ProviderName, string>;
  /** The latest requests, oldest first. */
  requests: readonly SimulatedRequest[];
  /** Queues replies for the requests that match. Each is played once, in order, unless it has `times`. */
  script(match: Match, ...replies: (Reply | ReplyPicker | (Reply | ReplyPicker)[])[]): void;
  /** Queues a reply that waits for `release()`: before its headers or, if it has `stall`, inside its body. */
  hold(match: Match, reply?: Reply): HeldResponse;
  /** Forgets the replies that have not been played. */
  clearScript(): void;
  /** Replaces the reply for requests that no script answers. */
  setReply(reply: Reply | ReplyPicker): void;
  /** Replaces the limits. They all start full. */
  setLimits(limits: LimitRule | LimitRule[]): void;
  /** The kept requests that match. */
  seen(match: Match): SimulatedRequest[];
  /** Resolves when `count` matching requests have come, those already kept included. */
  waitFor(match: Match, count?: number): Promise<SimulatedRequest>;
  /** Of one model, or of all. */
  totals(model?: string): Totals;
  totalsByModel(): Record<string, Totals>;
  /** Stops listening and breaks every open connection. */
  close(): Promise<void>;
}

function baseUrls(url: string, http2Url: string): Record<ProviderName, string> {
  return {
    openai: `${url}/v1`,
    azure: url,
    groq: url,
    openrouter: `${url}/api/v1`,
    // Mistral's paths are OpenAI's, so only a prefix can tell them apart.
    mistral: `${url}/mistral`,
    anthropic: url,
    gemini: url,
    vertex: url,
    bedrock: http2Url,
    cohere: url,
  };
}

/** Starts a model provider on the loopback interface, with real limits and scripted faults. */
export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const settings = checkSettings(options);
  const limiterFor = (limits: unknown) => new Limiter(checkLimits(limits), settings);
  const script = new Script();
  const books = new Books(settings.keepRequests);
  script.setDefault(options.reply);
  const world: World = {
    now: settings.now ?? now,
    countTokens: settings.countTokens ?? fourCharactersEach,
    compressed: settings.windowMs < 60_000,
    limiter: limiterFor(options.limits),
    script,
    books,
  };
  const { url, http2Url, close } = await openServers(world, settings.port);

  function hold(match: Match, reply: Reply = {}): HeldResponse {
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    const held = { ...checkReply(reply), [reply.stall ? 'stall' : 'hold']: released };
    let announce: (request: SimulatedRequest) => void;
    const arrived = new Promise<SimulatedRequest>((resolve) => (announce = resolve));
    script.add(match, [
      (request) => {
        announce(request);
        return held;
      },
    ]);
    return { arrived, release };
  }

  return {
    url,
    urls: baseUrls(url, http2Url),
    requests: books.requests,
    script: (match, ...replies) => script.add(match, replies.flat()),
    hold,
    clearScript: () => script.clear(),
    setReply: (reply) => script.setDefault(reply),
    setLimits: (limits) => void (world.limiter = limiterFor(limits)),
    seen: (match) => books.requests.filter(matcher(match)),
    waitFor: (match, count = 1) => books.waitFor(matcher(match), count),
    totals: (model) => books.totals(model),
    totalsByModel: () => books.totalsByModel(),
    close,
  };
}
