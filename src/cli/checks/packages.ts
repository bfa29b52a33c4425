import { fork } from 'node:child_process';
import { MODULE_PATCHES } from '../../hooks/module-patches.js';
import { type Installed, installed } from '../../platform/installed.js';
import { yarnLoaders } from '../../platform/plug-n-play.js';
import type { Check } from './check.js';
import type { Fit } from './try-hooks.js';

const TRY_HOOKS = new URL('try-hooks.js', import.meta.url);
const LOAD_TIMEOUT_MS = 60_000;

/** In a process of its own, since loading a package runs its code. */
function tryHooks(name: string): Promise<Fit> {
  const options = { stdio: 'ignore', env: { NODE_OPTIONS: yarnLoaders() }, timeout: LOAD_TIMEOUT_MS } as const;
  return new Promise((resolve) => {
    const child = fork(TRY_HOOKS, [name], { ...options, execArgv: [] });
    child.once('message', (fit) => resolve(fit as Fit));
    child.once('error', () => resolve('unloadable')).once('close', () => resolve('unloadable'));
  });
}

async function checkPackage({ name, version }: Installed): Promise<Check> {
  const subject = `${name} ${version}`;
  const fit = await tryHooks(name);
  if (fit === 'fits') return { status: 'ok', subject, text: 'its hooks fit' };
  if (fit === 'unloadable') {
    const fix = 'Install it again with its peer dependencies, and check which Node.js it needs.';
    return { status: 'failed', subject, text: 'it does not load.', fix };
  }
  const text = 'our hooks do not fit this release, so its calls are watched on the wire alone.';
  const fix =
    'Update whichever of it and ratewatch is older. For an older Node.js, npm may have picked an old release.';
  return { status: 'failed', subject, text, fix };
}

/** The SDKs and frameworks that are installed here, and whether our hooks fit each. */
export async function* checkPackages(): AsyncGenerator<Check> {
  const found = [...new Set(MODULE_PATCHES.map(({ name }) => name))].flatMap((name) => installed(name) ?? []);
  for (const each of found) yield checkPackage(each);
  const text = 'none that we hook is installed here; calls over fetch, http and http2 are still watched';
  if (found.length === 0) yield { status: 'off', subject: 'SDKs', text };
}
