import type { IncomingHttpHeaders } from 'node:http';
import type { Route } from '../types.js';

/** Tells the providers that share OpenAI's formats apart, by the paths that each really has. */
export function openaiRoute(ending: string) {
  return (pathname: string, headers: IncomingHttpHeaders): Route | undefined => {
    if (!pathname.endsWith(ending)) return undefined;
    const deployment = /\/openai\/deployments\/([^/]+)\//.exec(pathname)?.[1];
    if (deployment) return { provider: 'azure', model: decodeURIComponent(deployment) };
    if (headers['api-key']) return { provider: 'azure' };
    if (pathname.startsWith('/openai/v1/')) return { provider: 'groq' };
    if (pathname.startsWith('/api/v1/')) return { provider: 'openrouter' };
    return { provider: pathname.startsWith('/mistral/') ? 'mistral' : 'openai' };
  };
}
