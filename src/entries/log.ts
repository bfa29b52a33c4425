import type { WatchEvent } from '../events/events.js';
import { requireLazily } from '../platform/require.js';
import { reportBug } from '../platform/terminal.js';
import type * as LogOutput from '../report/log/log-output.js';
import type { Outputs } from './outputs.js';

/** Loads the log's code at once, since the process may end before an import would finish. */
export function addLog(outputs: Outputs, file: string): void {
  try {
    outputs.set('log', requireLazily<typeof LogOutput>('../report/log/log-output.js').createLogOutput(file));
  } catch {
    // We were bundled. The bundle holds what `import()` names, and gives it within this tick.
    const early: WatchEvent[] = [];
    outputs.set('log', { write: (event) => early.push(event) });
    import('../report/log/log-output.js')
      .then(({ createLogOutput }) => {
        const log = createLogOutput(file);
        outputs.set('log', log);
        for (const event of early) log.write(event);
      })
      .catch((error) => {
        outputs.set('log', undefined);
        reportBug('loading the log', error);
      });
  }
}
