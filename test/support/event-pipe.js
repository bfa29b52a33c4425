// Preloaded after ratewatch: copies every event to the test through descriptor 3.
import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import { activeRuntime } from '../../dist/events/runtime.js';

function write(event) {
  let rest = Buffer.from(`${JSON.stringify(event)}\n`);
  while (rest.length > 0) {
    try {
      rest = rest.subarray(writeSync(3, rest));
    } catch (error) {
      if (error.code !== 'EAGAIN') throw error;
    }
  }
}

if (isMainThread && !process.send) activeRuntime()?.setOutput('test', { write });
