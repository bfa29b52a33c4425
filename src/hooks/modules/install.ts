import { ownFile } from '../../platform/require.js';
import { reportOnce } from '../../platform/terminal.js';
import { patch, type Undo, undoAll } from '../patch.js';
import { HANDOVER_KEY, handoverLine, loadedWithHandover, withHandover } from './handover.js';
import type { ModulePatch, PatchTarget } from './module-patch.js';

type Loaded = Parameters<typeof loadedWithHandover>[2];
type Compile = (this: unknown, source: string, filename: string, ...rest: unknown[]) => unknown;

interface ModuleApi {
  prototype: { _compile: Compile };
  register(specifier: URL, options: { data: PatchTarget[] }): void;
  registerHooks(hooks: {
    load(url: string, context: object, nextLoad: (url: string, context: object) => Loaded): Loaded;
  }): { deregister(): void };
}

/** Earlier releases have `registerHooks` too, but there it breaks `require.cache` and clashes with other loaders. */
function hasSoundSyncHooks(): boolean {
  const [major = 0, minor = 0, fix = 0] = process.versions.node.split('.').map(Number);
  const release = minor * 1000 + fix;
  return major > 25 || release >= ({ 22: 22_003, 24: 11_001, 25: 1000 }[major] ?? Infinity);
}

function applyPatch(modulePatch: ModulePatch, bindings: Record<string, unknown>): void {
  try {
    if (modulePatch.apply(bindings)) return;
  } catch {
    // It does not fit, as below.
  }
  reportOnce(
    `hook for ${modulePatch.name}`,
    `our hook does not fit this release of ${modulePatch.name}, so its calls are watched on the wire alone. Upgrade whichever of the two is older.`,
  );
}

/** Applies each patch when its file loads, as ESM or as CommonJS. */
export function hookModules(patches: readonly ModulePatch[]): Undo {
  const Module = process.getBuiltinModule('node:module') as unknown as ModuleApi;
  const handover = Symbol.for(HANDOVER_KEY);
  const value = (index: number, bindings: Record<string, unknown>) => applyPatch(patches[index]!, bindings);
  Object.defineProperty(globalThis, handover, { value, configurable: true });
  const undos: Undo[] = [
    () => Reflect.deleteProperty(globalThis, handover),
    patch(
      Module.prototype,
      '_compile',
      (original) =>
        function (source, filename, ...rest) {
          const line = handoverLine(patches, String(filename));
          return original.call(this, line ? withHandover(source, line) : source, filename, ...rest);
        },
    ),
  ];

  if (hasSoundSyncHooks()) {
    const hooks = Module.registerHooks({
      load: (url, context, next) => loadedWithHandover(patches, url, next(url, context)),
    });
    undos.push(() => hooks.deregister());
  } else {
    const data = patches.map(({ file, bindings, replaces }) => ({ file, bindings, replaces }));
    try {
      Module.register(ownFile('hooks/modules/loader.js'), { data });
    } catch {
      // We were bundled, or may not start a thread. The wire alone will do.
    }
  }
  return undoAll(undos);
}
