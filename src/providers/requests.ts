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

/** What a request asks for, or undefined if it is not a model's after all. `body` is undefined where it cannot be seen. */
export function readRequest(
  route: Route,
  body: string | Uint8Array | undefined,
  headers: HeaderSource,
): RequestFacts | undefined {
  const format = formatOf(route);
  const size = new PromptSize();
  const text = body === undefined ? '' : textOf(body);
  const outline = Outline.of(text, firstValue(text), size);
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
  return facts;
}
