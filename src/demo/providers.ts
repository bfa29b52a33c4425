import { type Simulator, startSimulator } from '../entries/testing.js';
import { BATCH_SIZE, MODELS } from './cast.js';

/** The batch is three times what its limit allows in one window, and a minute is squeezed into that window. */
export const BATCH_LIMIT = { requests: BATCH_SIZE / 3, windowMs: 2000 };

export function startBatchProvider(): Promise<Simulator> {
  const { requests, windowMs } = BATCH_LIMIT;
  return startSimulator({ windowMs, limits: { rpm: requests }, reply: { outputTokens: 10, delayMs: 50 } });
}

/** Providers that play four failures, none of which the app will notice, and two limits that retries get past. */
export async function startBriefingProviders(): Promise<Simulator> {
  const simulator = await startSimulator({
    limits: [
      { model: MODELS.large, rpm: 500, tpm: 30_000 },
      { model: MODELS.small, rpm: 500, tpm: 200_000 },
      { model: MODELS.writer, rpm: 50, itpm: 30_000, otpm: 8000 },
    ],
    reply: ({ id, stream }) =>
      stream
        ? { outputTokens: 600, chunks: 12, chunkDelayMs: 40 }
        : { outputTokens: 200, delayMs: 150 + ((id * 97) % 300) },
  });
  const limited = { rateLimit: 'tokens', retryAfterMs: 400 } as const;
  simulator.script('Search news for batteries', { ...limited, times: 2 });
  simulator.script('Search forums for vaccines', limited);

  simulator.script('Search papers for shipping', { ...limited, times: 2 }, { hang: true });
  simulator.script('Check the facts on wheat', { ...limited, times: 3 });
  simulator.script('Write about satellites', {
    outputTokens: 600,
    chunks: 12,
    chunkDelayMs: 40,
    cut: 'clean',
    after: 5,
  });
  simulator.script('Tag the briefing on vaccines', { status: 400, delayMs: 200 });
  return simulator;
}
