// A child process of `doctor`: loads every file that we patch in one package, and tells whether the patches fitted.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MODULE_PATCHES } from '../../hooks/module-patches.js';
import { hookModules } from '../../hooks/modules/install.js';
import type { ModulePatch } from '../../hooks/modules/module-patch.js';
import { type Installed, installed } from '../../platform/installed.js';

export type Fit = 'fits' | 'misfit' | 'unloadable';

const [name = ''] = process.argv.slice(2);
const patches = MODULE_PATCHES.filter((patch) => patch.name === name && !patch.searches);
const fitted = new Set<ModulePatch>();
let misfit = false;

function observed(patch: ModulePatch): ModulePatch {
  function apply(bindings: Record<string, unknown>): boolean {
    const fittedSoFar = !misfit;
    // It stays so if the patch throws.
    misfit = true;
    if (!patch.apply(bindings)) return false;
    misfit = !fittedSoFar;
    fitted.add(patch);
    return true;
  }
  return { ...patch, apply };
}

function patchedFiles({ name, folder }: Installed): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => patches.some((patch) => patch.file.test(`${name}/${file.replaceAll('\\', '/')}`)))
    .map((file) => join(folder, file));
}

async function judge(): Promise<Fit> {
  hookModules(patches.map(observed));
  const own = installed(name)!;
  // Such as @openai/agents-core, of @openai/agents.
  const parts = own.dependencies.filter((part) => part.startsWith(name)).map((part) => installed(part, own.folder));
  const files = [own, ...parts].flatMap((each) => (each ? patchedFiles(each) : []));
  let failed = false;
  for (const file of files) await import(pathToFileURL(file).href).catch(() => (failed = true));
  if (misfit) return 'misfit';
  if (fitted.size === patches.length) return 'fits';
  return failed ? 'unloadable' : 'misfit';
}

void judge().then((fit) => process.send?.(fit, () => process.exit()));
