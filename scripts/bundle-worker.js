// Replaces the export worker's main module with one file that holds the parts of OpenTelemetry it uses. Loading them as
// 270 files takes twice as long, which a short script would wait for at exit. What tsc wrote works the same, but slower.
import { readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const FOLDER = 'dist/telemetry/worker';
const NOTICES = 'THIRD-PARTY-LICENSES.txt';
const PACKAGE_FOLDER = /.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** Importing one of Node's modules reads all its getters. Those of `http` load undici, at 40 ms and 7 MB. */
const builtinsUnread = {
  name: 'builtins-unread',
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ path }) => (isBuiltin(path) ? { path, namespace: 'builtin' } : null));
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

const { metafile } = await build({
  absWorkingDir: ROOT,
  entryPoints: ['src/telemetry/worker/export.ts'],
  outdir: FOLDER,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  // Their ES modules let the bundler leave out what is not used.
  mainFields: ['module', 'main'],
  conditions: ['module'],
  banner: { js: `// Includes code of the OpenTelemetry Authors: see ${NOTICES}.` },
  plugins: [builtinsUnread],
  metafile: true,
});

const packages = new Set(Object.keys(metafile.inputs).flatMap((input) => input.match(PACKAGE_FOLDER) ?? []));
const packagesByLicense = new Map();
for (const folder of packages) {
  const read = (file) => readFileSync(join(ROOT, folder, file), 'utf8');
  const { name, version } = JSON.parse(read('package.json'));
  const license = read('LICENSE');
  packagesByLicense.set(license, [...(packagesByLicense.get(license) ?? []), `${name} ${version}`]);
}
const notices = [...packagesByLicense].map(([license, names]) => `${names.sort().join('\n')}\n\n${license}`);
writeFileSync(join(ROOT, FOLDER, NOTICES), `export.js includes parts of these packages.\n\n${notices.join('\n')}`);
