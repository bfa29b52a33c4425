export type Encoding = 'o200k_base' | 'cl100k_base';

/** How a family of models turns a request into tokens. */
export interface Family {
  /** Its public tokenizer. */
  encoding?: Encoding;
  /** Its tokens for each one of `roughCount`. */
  density: number;
  /** The framing of a request, of each message, and of having tools at all. */
  perRequest: number;
  perMessage: number;
  perToolList: number;
  /** Instructions that the provider adds when thinking is on. */
  forThinking?: number;
  /** Tools reach the model as TypeScript declarations or as their JSON. */
  tools: 'typescript' | 'json';
  images: 'tiles' | 'patches' | 'area' | 'gemini';
}

const OTHER: Family = { density: 1, perRequest: 4, perMessage: 4, perToolList: 10, tools: 'json', images: 'area' };
const GPT: Family = { ...OTHER, perRequest: 3, perToolList: 9, tools: 'typescript', images: 'tiles' };
const O200K: Family = { ...GPT, encoding: 'o200k_base' };
const CLAUDE: Family = { ...OTHER, density: 1.1, perMessage: 3, perToolList: 490, forThinking: 29 };

/** The first match wins. A name may follow a gateway's or a region's prefix. */
const FAMILIES: [RegExp, Family][] = [
  [/text-embedding-(ada|3)/, { ...GPT, encoding: 'cl100k_base' }],
  [/gpt-(3\.?5|4(?![o.]))/, { ...GPT, encoding: 'cl100k_base', perToolList: 12 }],
  [/gpt-(4\.1|5[.\d]*)-(mini|nano)|o4-mini/, { ...O200K, perRequest: 2, images: 'patches' }],
  [/gpt-4/, O200K],
  [/gpt-|codex|(^|\/)o\d/, { ...O200K, perRequest: 2 }],
  [/claude-(3|v|instant)/, { ...CLAUDE, perToolList: 260 }],
  [/claude/, CLAUDE],
  [/gemini|gemma/, { ...OTHER, perRequest: 0, perMessage: 1, perToolList: 0, images: 'gemini' }],
  [/mi[sx]tral|ministral|magistral|codestral|pixtral/, { ...OTHER, density: 1.05, perRequest: 1, perMessage: 2 }],
  [/llama/, { ...OTHER, perRequest: 5, perMessage: 5 }],
  // Cohere reports the tokens that it bills, without any framing.
  [/command/, { ...OTHER, perRequest: 0, perMessage: 0, perToolList: 0 }],
];

export function familyOf(model: string): Family {
  const name = model.toLowerCase();
  return FAMILIES.find(([pattern]) => pattern.test(name))?.[1] ?? OTHER;
}
