import { AI_SDK_PATCHES } from './frameworks/ai-sdk-patches.js';
import { LANGCHAIN_PATCHES } from './frameworks/langchain.js';
import { LANGGRAPH_PATCHES } from './frameworks/langgraph.js';
import { MASTRA_PATCHES } from './frameworks/mastra/patches.js';
import { OPENAI_AGENTS_PATCHES } from './frameworks/openai-agents.js';
import type { ModulePatch } from './modules/module-patch.js';
import { BEDROCK_PATCH } from './sdks/bedrock.js';
import { COHERE_PATCH } from './sdks/cohere.js';
import { GOOGLE_PATCH } from './sdks/google.js';
import { MISTRAL_PATCH } from './sdks/speakeasy.js';
import { STAINLESS_PATCHES } from './sdks/stainless.js';
import { UNDICI_PATCH } from './sdks/undici.js';

/** Every file of another package that we patch. */
export const MODULE_PATCHES: readonly ModulePatch[] = [
  ...STAINLESS_PATCHES,
  GOOGLE_PATCH,
  MISTRAL_PATCH,
  COHERE_PATCH,
  BEDROCK_PATCH,
  UNDICI_PATCH,
  ...LANGCHAIN_PATCHES,
  ...LANGGRAPH_PATCHES,
  ...OPENAI_AGENTS_PATCHES,
  ...AI_SDK_PATCHES,
  ...MASTRA_PATCHES,
];
