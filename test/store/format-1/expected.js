import { join } from 'node:path';
import { expect } from 'vitest';
import { runApp } from '../../support/run-app.js';

export async function expectFormat1Opens(store) {
  const app = await runApp({
    file: join(import.meta.dirname, 'app.js'),
    preload: null,
    env: { RATEWATCH_STORE: store },
  });
  const stdout = 'limited outer[k] rate_limited\ncrashed outer[k] > inner crashed\ncompleted 2\n';
  expect(app).toMatchObject({ code: 0, stdout, stderr: '' });
}
