import { fork } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { MODULE_PATCHES } from '../../hooks/module-patches.js';
import type { Check } from './check.js';
import type { Fit } from './try-hooks.js';

const TRY_HOOKS = new URL('try-hooks.js', import.meta.url);
const LOAD_TIMEOUT_MS = 60_000;

/** Where an app in the current folder would find the package. */
function folderOf(name: string): string | undefined {
  const parents = createRequire(join(process.cwd(), 'app.js')).resolve.paths(name) ?? [];
  return parents.map((parent) => join(parent, name)).find((folder) => existsSync(join(folder, 'package.json')));
}

/** In a process of its own, since loading a package runs its code. */
function tryHooks(name: string, folder: string): Promise<Fit> {
  const options = { stdio: 'ignore', env: {}, timeout: LOAD_TIMEOUT_MS } as const;
  return new Promise((resolve) => {
    const child = fork(TRY_HOOKS, [name, folder], { ...options, execArgv: [] });
    child.once('message', (fit) => resolve(fit as Fit));
    child.once('error', () => resolve('unloadable')).once('close', () => resolve('unloadable'));
  });
}

async function checkPackage(name: string, folder: string): Promise<Check> {
  const { version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as { version?: string };
  const subject = `${name} ${version}`;
  const fit = await tryHooks(name, folder);
  if (fit === 'fits') return { status: 'ok', subject, text: 'its hooks fit' };
  if (fit === 'unloadable') {
    const fix = 'Install it again with its peer dependencies, and check which Node.js it needs.';
    return { status: 'failed', subject, text: 'it does not load.', fix };
  }
  const text = 'our hooks do not fit this release, so its calls are watched on the wire alone.';
  return { status: 'failed', subject, text, fix: 'Update ratewatch, or use an earlier release of this package.' };
}

/** The SDKs and frameworks that are installed here, and whether our hooks fit each. */
export async function* checkPackages(): AsyncGenerator<Check> {
  const names = [...new Set(MODULE_PATCHES.map((patch) => patch.name))].filter(folderOf);
  for (const name of names) yield checkPackage(name, folderOf(name)!);
  const text = 'none that we hook is installed here; calls over fetch, http and http2 are still watched';
  if (names.length === 0) yield { status: 'off', subject: 'SDKs', text };
}
