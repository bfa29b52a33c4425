/** Providers' own hosts. A pattern may capture the `region`, or the `resource` of one customer. */
const HOSTS: [provider: string, host: RegExp][] = [
  ['openai', /^(?:(?<region>[a-z]+)\.)?api\.openai\.com$/],
  ['anthropic', /^api\.anthropic\.com$/],
  ['anthropic', /^aws-external-anthropic\.(?<region>[\w-]+)\.api\.aws$/],
  [
    'azure.ai.openai',
    /^(?<resource>.+)\.(?:openai\.azure|cognitiveservices\.azure|api\.cognitive\.microsoft)\.(?:com|us|cn)$/,
  ],
  ['azure.ai.inference', /^(?<resource>.+)\.(?:services|models|inference)\.ai\.azure\.com$/],
  ['gcp.gemini', /^generativelanguage\.googleapis\.com$/],
  ['gcp.vertex_ai', /^(?:(?<region>[\w-]+)-)?aiplatform\.googleapis\.com$/],
  ['gcp.vertex_ai', /^aiplatform\.(?<region>[\w-]+)\.rep\.googleapis\.com$/],
  [
    'aws.bedrock',
    /(?:^|\.)bedrock-(?:runtime|mantle)(?:-fips)?\.(?<region>[\w-]+)\.(?:(?:vpce\.)?amazonaws\.com(?:\.cn)?|api\.aws)$/,
  ],
  ['mistral_ai', /^(?:api|codestral)\.(?:(?<region>[a-z]+)\.)?mistral\.ai$/],
  ['cohere', /^api\.cohere\.(?:com|ai)$/],
  ['groq', /^api\.groq\.com$/],
  ['deepseek', /^api\.deepseek\.com$/],
  ['perplexity', /^api\.perplexity\.ai$/],
  ['x_ai', /^(?:(?<region>[\w-]+)\.)?api\.x\.ai$/],
  ['moonshot_ai', /^api\.moonshot\.(?:ai|(?<region>cn))$/],
  ['openrouter', /^(?:(?<region>[a-z]+)\.)?openrouter\.ai$/],
  ['together', /^api\.together\.(?:xyz|ai)$/],
  ['fireworks', /^api\.fireworks\.ai$/],
  ['cerebras', /^api\.cerebras\.ai$/],
  ['voyage', /^api\.voyageai\.com$/],
];

export interface KnownHost {
  provider: string;
  region?: string;
  resource?: string;
}

export function knownHost(host: string): KnownHost | undefined {
  for (const [provider, pattern] of HOSTS) {
    const match = pattern.exec(host);
    if (match) return { provider, ...match.groups };
  }
  return undefined;
}
