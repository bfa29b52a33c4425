import { PromptSize } from './estimates.js';
import { formatOf, generates } from './formats/list.js';
import { Outline } from './json/outline.js';
import { textOf, type Text } from './json/text.js';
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

/** The JSON of a request object less its lists, which hold the prompt. Reading it spares a walk over a large body. */
export function abridge(request: object): string {
  const members = Object.entries(request).map(([key, value]) => [key, Array.isArray(value) ? [] : value]);
  return JSON.stringify(Object.fromEntries(members));
}

/**
 * What a request asks for, or undefined if it is not a model's after all. `body` is undefined where it cannot be seen.
 * With `abridged`, the facts hold on to the body, and walk it only if their estimate is asked for.
 */
export function readRequest(
  route: Route,
  body: string | Uint8Array | undefined,
  headers: HeaderSource,
  abridged?: string,
): RequestFacts | undefined {
  const format = formatOf(route);
  const size = new PromptSize();
  const text = body === undefined ? '' : textOf(body);
  const outline = abridged ? Outline.of(abridged, 0) : Outline.of(text, firstValue(text), size);
  if (!outline) {
    // A body that is seen and is not JSON may be compressed, but only on a provider's word.
    const convincing = (body === undefined ? route.certain : route.knownHost) || format.hasSignature?.(headers);
    return convincing ? { model: route.model ?? UNKNOWN_MODEL, stream: route.stream === true } : undefined;
  }
  if (!route.knownHost && !format.fits(outline, route, headers) && !format.hasSignature?.(headers)) return undefined;

  const asked = format.asked?.(outline);
  const facts: RequestFacts = {
    model: route.model ?? boundedName(outline.value('model') ?? asked?.agent) ?? UNKNOWN_MODEL,
    stream: route.stream ?? (generates(route) && outline.isTrue('stream')),
    estimatedInputTokens: size.tokens,
  };
  if (asked?.maxTokens !== undefined) facts.maxTokens = asked.maxTokens;
  if (asked?.choices !== undefined && asked.choices > 1) facts.choices = asked.choices;
  if (!abridged) return facts;
  let estimate: number | undefined;
  return {
    ...facts,
    get estimatedInputTokens() {
      return (estimate ??= estimateTokens(text));
    },
  };
}
