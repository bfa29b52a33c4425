import type { ClientCall } from '../../tracking/client-call.js';
import { attemptFor, failed, type Fetch, responded, sent } from '../transports/fetch.js';

/**
 * Wraps a `fetch` that the app gave to its client. Most end up in a transport that we watch, which sees what was really
 * sent. So we record this one's request only if, by the time it settles, none of them has.
 */
export function watchedCustomFetch(original: Fetch, client: ClientCall): Fetch {
  return async function (...args) {
    const attempt = attemptFor(args[0], args[1]);
    if (!attempt) return original.apply(this, args);
    const seen = client.requests;
    const unseen = () => client.requests === seen && (sent(attempt, args[1]?.body), true);
    try {
      const response = await original.apply(this, args);
      if (unseen()) responded(attempt, response);
      return response;
    } catch (error) {
      if (unseen()) failed(attempt, error);
      throw error;
    }
  };
}
