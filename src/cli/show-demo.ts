import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { BATCH_SIZE } from '../demo/cast.js';
import { BATCH_LIMIT, startBatchProvider, startBriefingProviders } from '../demo/providers.js';
import type { Simulator } from '../entries/testing.js';
import { yarnLoaders } from '../platform/plug-n-play.js';
import { analyse } from '../report/analyse.js';
import { count, duration } from '../report/format.js';
import { Screen } from '../report/views/screen.js';
import { print } from './output.js';
import { presentReport } from './present.js';
import { type Recording, withRecording } from './recording.js';

/** The app gets none of the user's variables or settings, so nothing of the demo reaches their collector or store. */
async function runApp(
  app: URL,
  job: string,
  start: () => Promise<Simulator>,
  { env, folder }: Recording,
  protect = false,
) {
  const simulator = await start();
  const args = [fileURLToPath(app), job, simulator.urls.openai, simulator.urls.anthropic];
  const settings = { RATEWATCH_QUIET: '1', RATEWATCH_PROTECT: protect ? '1' : '0' };
  const NODE_OPTIONS = `${yarnLoaders()} ${env.NODE_OPTIONS}`;
  try {
    return await promisify(execFile)(process.execPath, args, {
      cwd: folder,
      env: { ...env, ...settings, NODE_OPTIONS },
    });
  } finally {
    await simulator.close();
  }
}

function batchRow(app: URL, protect: boolean): Promise<string[]> {
  return withRecording(undefined, async (recording) => {
    await runApp(app, 'batch', startBatchProvider, recording, protect);
    const { totals, from, to } = (await analyse([recording.log])).report;
    const { calls, failedCalls, requests, limited } = totals;
    const counts = [calls - failedCalls, failedCalls, requests, limited].map(count);
    return [
      protect ? 'RATEWATCH_PROTECT=1' : 'retries alone',
      ...counts,
      duration(Date.parse(to!) - Date.parse(from!)),
    ];
  });
}

export function showDemo(app: URL, { log, html }: { log?: string; html?: string }): Promise<void> {
  const screen = new Screen(process.stdout);
  const show = (text: string) => print(process.stdout, `${text}\n\n`);
  const { requests, windowMs } = BATCH_LIMIT;
  const title = `1. A batch of ${BATCH_SIZE} calls meets a limit of ${requests} in ${duration(windowMs)}`;
  const heads = ['', '>Answered', '>Lost', '>Requests', '>429s', '>Time'];

  return withRecording(log, async (recording) => {
    await show(screen.wrap('Running three apps against simulated providers, which takes some seconds…', 0));
    const [{ stdout, stderr }, ...rows] = await Promise.all([
      runApp(app, 'briefings', startBriefingProviders, recording),
      batchRow(app, false),
      batchRow(app, true),
    ]);
    await show(screen.table({ title, heads, rows }));
    await show(screen.paint('bold', '2. A pipeline of five agents runs, only watched. This is all that it prints:'));
    await show((stdout + stderr).trimEnd().replace(/^/gm, '  '));
    await show(screen.paint('bold', '3. This is what really happened:'));
    await presentReport([recording.log], { html, wanted: recording.wanted, stream: process.stdout });
  });
}
