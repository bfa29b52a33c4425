import { PromptSize } from './estimates.js';
import { formatOf, generates } from './formats/list.js';
import { ObjectMembers, type Members } from './json/members.js';
import { Outline } from './json/outline.js';
import { textOf, type Text } from './json/text.js';
import type { Json } from './json/values.js';
import { skipSpace } from './json/walk.js';
import { boundedName } from './names.js';
import type { HeaderSource, RequestFacts, Route } from './types.js';

const UNKNOWN_MODEL = 'unknown';

function firstValue(text: Text): number {
  const first = text.charCodeAt(0);
  const byteOrderMark = first === 0xfeff ? 1 : first === 0xef ? 3 : 0;
  return skipSpace(text, byteOrderMark);
}

function estimateTokens(text: Text): number {
  const size = new PromptSize();
  Outline.of(text, firstValue(text), size);
  return size.tokens;
}

/** Facts whose body is walked only if their estimate is asked for, which it is not where the provider counts. */
class UnwalkedFacts implements RequestFacts {
  readonly model: string;
  readonly stream: boolean;
  readonly maxTokens: number | undefined;
  readonly choices: number | undefined;
  readonly #text: Text;
  #estimate: number | undefined;

  constructor({ model, stream, maxTokens, choices }: RequestFacts, text: Text) {
    this.model = model;
    this.stream = stream;
    this.maxTokens = maxTokens;
    this.choices = choices;
    this.#text = text;
  }

  get estimatedInputTokens(): number {
    return (this.#estimate ??= estimateTokens(this.#text));
  }
}

function factsIn(members: Members, route: Route, headers: HeaderSource): RequestFacts | undefined {
  const format = formatOf(route);
  if (!route.knownHost && !format.fits(members, route, headers) && !format.hasSignature?.(headers)) return undefined;
  const asked = format.asked?.(members);
  const facts: RequestFacts = {
    model: route.model ?? boundedName(members.value('model') ?? asked?.agent) ?? UNKNOWN_MODEL,
    stream: route.stream ?? (generates(route) && members.isTrue('stream')),
  };
  if (asked?.maxTokens !== undefined) facts.maxTokens = asked.maxTokens;
  if (asked?.choices !== undefined && asked.choices > 1) facts.choices = asked.choices;
  return facts;
}

/**
 * What a request asks for, or undefined if it is not a model's after all. `body` is undefined where it cannot be seen.
 * `source` is the object that the body was made from, where a library has shown it.
 */
export function readRequest(
  route: Route,
  body: string | Uint8Array | undefined,
  headers: HeaderSource,
  source?: Json,
): RequestFacts | undefined {
  const text = body === undefined ? '' : textOf(body);
  if (source) {
    const facts = factsIn(new ObjectMembers(source), route, headers);
    return facts && new UnwalkedFacts(facts, text);
  }
  const size = new PromptSize();
  const outline = Outline.of(text, firstValue(text), size);
  if (outline) {
    const facts = factsIn(outline, route, headers);
    if (facts) facts.estimatedInputTokens = size.tokens;
    return facts;
  }
  // A body that is seen and is not JSON may be compressed, but only on a provider's word.
  const convincing = (body === undefined ? route.certain : route.knownHost) || formatOf(route).hasSignature?.(headers);
  return convincing ? { model: route.model ?? UNKNOWN_MODEL, stream: route.stream === true } : undefined;
}
