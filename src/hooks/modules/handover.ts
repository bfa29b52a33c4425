// We reach a package's private classes by adding one line to the end of its source, which hands them to a global
// function. That needs no proxy around its exports, and leaves its line numbers as they were.
import type { PatchTarget } from './module-patch.js';

export const HANDOVER_KEY = 'ratewatch.handover';

const PACKAGES = 'node_modules';
/** The loader of dd-trace, Sentry and OpenTelemetry serves a stand-in under such a URL, which imports the real file. */
const STAND_IN = /[?&]iitm=/;

const valueOf = (name: string) => `typeof ${name} === 'undefined' ? undefined : ${name}`;

/** The line to add to the file at this path or URL, if it is one that we patch. */
export function handoverLine(targets: readonly PatchTarget[], location: string): string | undefined {
  const start = location.lastIndexOf(PACKAGES);
  if (start === -1 || STAND_IN.test(location)) return undefined;
  const file = location
    .slice(start + PACKAGES.length + 1)
    .replaceAll('\\', '/')
    .replace(/\?.*/, '');
  let line: string | undefined;
  targets.forEach((target, index) => {
    if (!target.file.test(file)) return;
    const fields = target.bindings.map((name) => `${name}: ${valueOf(name)}`);
    for (const name of target.replaces ?? [])
      fields.push(`get ${name}() { return ${valueOf(name)}; }, set ${name}(value) { ${name} = value; }`);
    line = `${line ?? '\n'};globalThis[Symbol.for('${HANDOVER_KEY}')]?.(${index}, { ${fields.join(', ')} });`;
  });
  return line;
}

export function withHandover(source: string | ArrayBuffer | NodeJS.TypedArray, line: string): string {
  const text = typeof source === 'string' ? source : new TextDecoder().decode(source);
  return text.includes(line) ? text : text + line;
}

interface Loaded {
  format?: string | null;
  source?: Parameters<typeof withHandover>[0] | null;
}

/** The same for a loader's result. CommonJS is left to the `_compile` patch, since giving it a source changes how it loads. */
export function loadedWithHandover<Result extends Loaded>(
  targets: readonly PatchTarget[],
  url: string,
  loaded: Result,
): Result {
  const line = loaded.format === 'module' ? handoverLine(targets, url) : undefined;
  return line && loaded.source ? { ...loaded, source: withHandover(loaded.source, line) } : loaded;
}
