import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { runApp } from '../support/run-app.js';
import { casesFor } from './apps/faults.js';

const file = fileURLToPath(new URL('apps/matrix.js', import.meta.url));
const NAMES = [
  'openai',
  'openai-responses',
  'openai-v4',
  'openai-v6',
  'azure',
  'anthropic',
  'groq',
  'gemini',
  'mistral',
  'cohere',
  'bedrock',
  'bedrock-invoke',
  'fetch',
  'node-fetch',
  'axios',
];

const label = ({ kind, severity }) =>
  kind === 'masked_rate_limit' && severity === 'warning' ? `${kind} (warning)` : kind;

test.for(NAMES)('%s: each fault raises exactly its anomalies', async (name) => {
  const app = await runApp({ file, args: [name] });
  expect(app.stderr).not.toContain('internal');

  const found = {};
  const due = {};
  for (const { id, outcome, raises = [] } of casesFor(name)) {
    const outcomes = app.calls.filter((event) => event.call.place.step === id).map((event) => event.outcome);
    const anomalies = app.anomalies.filter((event) => event.place.step === id).map(label);
    // Some SDKs hand an error in a 200 to the app as a result, and the step then returns normally.
    const returned = app.events.some(
      (event) => event.type === 'scope_end' && event.scope.name === id && event.result === 'ok',
    );
    const swallowed = returned && outcome === 'error' ? ['swallowed_error'] : [];
    found[id] = [...outcomes, ...anomalies].join(' ');
    due[id] = [outcome, ...raises, ...swallowed].join(' ');
  }
  expect(found).toEqual(due);
});
