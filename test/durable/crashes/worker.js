// Submits the ids that it is given while it replays dead letters, until it is killed.
import { setTimeout as sleep } from 'node:timers/promises';
import { dlq, StoreError } from 'ratewatch';
import { accepted, job } from './jobs.js';

const ids = process.argv.slice(2).values();

async function submit() {
  for (const id of ids) {
    while ((await job({ id }, { id }).catch((error) => error)) instanceof StoreError) await sleep(50);
    // The run says this too, unless a killed worker had stored its input already.
    accepted(id);
  }
}

async function replay() {
  for (;;) {
    await dlq.replay({ due: true, limit: 8, concurrency: 2 }).catch((error) => {
      if (!(error instanceof StoreError)) throw error;
    });
    await sleep(100);
  }
}

process.on('disconnect', () => process.exit());
await Promise.all([submit(), submit(), submit(), submit(), replay()]);
