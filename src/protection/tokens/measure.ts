import { familyOf, type Family } from './families.js';
import { mediaTokens } from './media.js';
import { CONVERSATION_FIELDS, isFields, listOf, PLAIN_FIELDS, STORED_CONTEXT_FIELDS, SYSTEM_FIELDS } from './shapes.js';
import type { Fields } from './shapes.js';
import { roughCount, sampledCount, tokenizerFor, type TextCounter } from './text.js';
import { outputSchemaOf, toolsOf, toolText } from './tools.js';

const MAX_DEPTH = 64;
const TOOL_CALL_TOKENS = 4;

/** Fields of a message that the model does not read as text. */
const UNREAD = new Set(
  `role type id tool_call_id toolCallId tool_use_id toolUseId call_id status cache_control cachePoint signature model
   thoughtSignature thought_signature encrypted_content providerOptions media_type mediaType mimeType format
   lc_kwargs lc_namespace response_metadata usage_metadata additional_kwargs`.split(/\s+/),
);
/** Fields that hold a tool's arguments or result as data, which the model reads as JSON. */
const AS_JSON = new Set(['input', 'args', 'arguments', 'response', 'json']);

/** Adds up the tokens of a request, or of parts of one. */
export class Tally {
  /** What the text comes to. */
  text = 0;
  /** Framing and media, which are known less well. */
  extra = 0;
  /** There is something whose size we can only guess, so the provider's count says nothing about our counting. */
  guessed = false;
  /** The text was counted with the model's own tokenizer. */
  readonly exact: boolean;
  readonly #family: Family;
  readonly #count: TextCounter;

  /** Unless it is `thorough`, it loads no tokenizer and only samples a long text. */
  constructor(model: string, thorough: boolean) {
    const family = (this.#family = familyOf(model));
    const tokenizer = thorough && family.encoding ? tokenizerFor(family.encoding) : undefined;
    this.exact = tokenizer !== undefined;
    const estimate = thorough ? roughCount : sampledCount;
    this.#count = tokenizer ?? ((text) => estimate(text) * family.density);
  }

  addRequest(request: Fields): this {
    const framedBefore = this.extra;
    const config = isFields(request.config) ? request.config : {};
    for (const field of SYSTEM_FIELDS) {
      const system = listOf(request[field] ?? config[field]);
      if (system.length > 0) this.addMessage(system);
    }
    // The `input` of an embedding is a list of texts.
    const embeds = request.input !== undefined && /embed|voyage/i.test(String(request.model));
    for (const field of CONVERSATION_FIELDS) {
      if (embeds) this.#add(request[field], 0);
      else for (const message of listOf(request[field])) this.addMessage(message);
    }
    if (this.extra > framedBefore) this.extra += this.#family.perRequest;
    for (const field of PLAIN_FIELDS) this.#add(request[field], 0);
    if (isFields(request.thinking) && request.thinking.type !== 'disabled') this.extra += this.#family.forThinking ?? 0;
    this.#addTools(request);
    this.guessed ||= STORED_CONTEXT_FIELDS.some((field) => request[field] ?? config[field]);
    return this;
  }

  addMessage(message: unknown): this {
    this.extra += this.#family.perMessage;
    this.#add(message, 0);
    return this;
  }

  #addTools(request: Fields): void {
    const tools = toolsOf(request);
    if (tools.length > 0) this.extra += this.#family.perToolList;
    for (const tool of tools) {
      const text = toolText(tool, this.#family.tools);
      if (text === undefined) this.guessed = true;
      else this.extra += this.#count(text);
    }
    const schema = outputSchemaOf(request);
    if (schema) this.extra += this.#count(JSON.stringify(schema)) + this.#family.perToolList / 4;
  }

  #add(value: unknown, depth: number): void {
    if (depth > MAX_DEPTH) throw new RangeError(`A prompt may be nested ${MAX_DEPTH} levels deep at most.`);
    if (typeof value === 'string') this.text += this.#count(value);
    // A prompt can come as token numbers.
    else if (Array.isArray(value) && typeof value[0] === 'number') this.text += value.length;
    else if (Array.isArray(value)) for (const item of value) this.#add(item, depth + 1);
    else if (isFields(value) && !ArrayBuffer.isView(value)) this.#addPart(value, depth);
  }

  #addPart(part: Fields, depth: number): void {
    const media = typeof part.text === 'string' ? undefined : mediaTokens(part, this.#family.images);
    if (media !== undefined) {
      this.extra += media;
      this.guessed = true;
      return;
    }
    for (const [field, value] of Object.entries(part)) {
      if (UNREAD.has(field)) continue;
      if (field === 'name') this.extra += TOOL_CALL_TOKENS;
      this.#add(AS_JSON.has(field) && isFields(value) ? JSON.stringify(value) : value, depth + 1);
    }
  }
}
