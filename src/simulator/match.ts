import { checkMatch, type Match } from './options.js';
import type { SimulatedRequest } from './types.js';

export type Matcher = (request: SimulatedRequest) => boolean;

export function matcher(match: Match): Matcher {
  const { model = '*', provider, prompt = '' } = checkMatch(match);
  const literals = model.split('*').map((part) => part.replace(/\W/g, '\\$&'));
  const pattern = new RegExp(`^${literals.join('.*')}$`, 's');
  return (request) =>
    (provider ?? request.provider) === request.provider &&
    pattern.test(request.model) &&
    request.prompt.includes(prompt);
}
