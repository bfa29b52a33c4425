import { subscribe } from 'node:diagnostics_channel';

export { setTimeout as sleep } from 'node:timers/promises';

export const endpoint = { baseURL: process.env.MODEL_URL, apiKey: 'test' };
export const never = () => new Promise(() => {});

// Frameworks fetch tokenizers and send traces of their own accord. This runs before any connection is made.
subscribe('undici:request:create', ({ request }) => {
  if (endpoint.baseURL.startsWith(`${request.origin}/`)) return;
  console.error(`The app was about to call ${request.origin}`);
  process.exit(3);
});

/** Reads a stream to its end, or leaves it by `break` after `limit` pieces. `pause` is awaited after each. */
export async function read(stream, { limit = Infinity, pause } = {}) {
  const pieces = [];
  for await (const piece of await stream) {
    if (pieces.push(piece) >= limit) break;
    await pause?.();
  }
  return pieces;
}

/** Gives a signal that is aborted once the provider has been sent a request, with the `fetch` that notices. */
export function abortOnRequest(reason) {
  const controller = new AbortController();
  const send = (...args) => {
    setTimeout(() => controller.abort(reason), 200);
    return fetch(...args);
  };
  return { signal: controller.signal, fetch: send };
}

/** Runs the cases named on the command line at once, each with its name for a model, and prints what they give. */
export function main(cases) {
  const outcomes = process.argv.slice(2).map((name) =>
    cases[name](name).then(
      (value) => `${name}: ${JSON.stringify(value)}`,
      (error) => `${name} threw ${error.name}: ${error.message}`,
    ),
  );
  void Promise.all(outcomes).then((lines) => console.log(lines.join('\n')));
}
