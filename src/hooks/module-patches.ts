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
];
