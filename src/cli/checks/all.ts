import { type Style, Screen } from '../../report/views/screen.js';
import { loadSettings } from '../../settings/load.js';
import { isFatal } from '../../settings/problems.js';
import type { Check } from './check.js';
import { checkEndpoint } from './endpoint.js';
import { checkNode } from './node.js';
import { checkPackages } from './packages.js';
import { checkLog, checkSettings } from './settings.js';
import { checkStore } from './store.js';

const STYLES: Record<Check['status'], Style> = { ok: 'green', off: 'dim', failed: 'red' };

async function* allChecks(): AsyncGenerator<Check> {
  const loaded = loadSettings();
  const { settings, problems } = loaded;
  yield checkNode();
  yield* checkSettings(loaded);
  yield checkLog(settings.log);
  yield* checkPackages();
  yield checkEndpoint();
  yield problems.some((problem) => isFatal(problem, settings))
    ? { status: 'off', subject: 'Store', text: 'not tried until the settings are right' }
    : checkStore(settings.store);
}

/** Prints each check as it ends. Says whether all passed. */
export async function runChecks(): Promise<boolean> {
  const screen = new Screen(process.stdout);
  let passed = true;
  for await (const check of allChecks()) {
    const fix = check.status === 'failed' ? check.fix : undefined;
    process.stdout.write(
      `${screen.labelled(check.status, STYLES[check.status], `${check.subject}: ${check.text}`, fix)}\n`,
    );
    passed &&= !fix;
  }
  return passed;
}
