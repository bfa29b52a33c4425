// Asks every question on its standard input at once, and prints what each gave. It knows nothing of ratewatch.
import { json } from 'node:stream/consumers';
import { connect } from '#support/clients.js';
import { loader } from '#support/clients/load.js';

// More than any case needs, since Mistral's are bounded by time and a machine may be slow.
const MAX_RETRIES = 30;

async function fetchFrom(library, commonjs) {
  if (!library) return undefined;
  const module = await loader(commonjs)(library);
  return module.fetch ?? module.default;
}

async function main() {
  const { urls, commonjs, cases } = await json(process.stdin);
  const clients = [];
  for (const { name, fetch } of cases) {
    clients.push(
      await connect(name, { urls, commonjs, maxRetries: MAX_RETRIES, fetch: await fetchFrom(fetch, commonjs) }),
    );
  }
  const results = cases.map(({ model, stream }, index) =>
    clients[index].ask({ model, stream, prompt: `A question for ${model}` }).then(
      (text) => ({ text }),
      (error) => ({ status: error.status, error: String(error) }),
    ),
  );
  console.log(JSON.stringify(await Promise.all(results)));
}

main();
