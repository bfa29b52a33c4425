// Replaces what tsc wrote for the entry points with bundles that work the same, since loading a file costs more than
// running it: the preload is some 120 files, and the parts of OpenTelemetry that the export worker uses are 270.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const NOTICES = 'THIRD-PARTY-LICENSES.txt';
const PACKAGE_FOLDER = /.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** What an app loads, and what that loads by name. They are split together, so that each module has one copy. */
const APP_ENTRIES = [
  'entries/index',
  'entries/register',
  'entries/register-sdk',
  'entries/instrumentation',
  'protection/start',
];
/** The dependencies that every start needs. The rest stay outside, so that the app and we share one OpenTelemetry. */
const INLINED = ['shimmer', 'eventsource-parser', 'devalue'];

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

function bundle(entries, options) {
  return build({
    absWorkingDir: ROOT,
    entryPoints: entries.map((entry) => `src/${entry}.ts`),
    outbase: 'src',
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    banner: { js: `// May include code of other packages: see dist/${NOTICES}.` },
    metafile: true,
    ...options,
  });
}

function noticesFor(inputs) {
  const packagesByLicense = new Map();
  for (const folder of new Set(inputs.flatMap((input) => input.match(PACKAGE_FOLDER) ?? []))) {
    const read = (file) => readFileSync(join(ROOT, folder, file), 'utf8');
    const { name, version } = JSON.parse(read('package.json'));
    const license = read('LICENSE');
    packagesByLicense.set(license, [...(packagesByLicense.get(license) ?? []), `${name} ${version}`]);
  }
  return [...packagesByLicense].map(([license, names]) => `${names.sort().join('\n')}\n\n${license}`).join('\n');
}

const { dependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
rmSync(join(ROOT, 'dist/chunks'), { recursive: true, force: true });
const builds = await Promise.all([
  bundle(APP_ENTRIES, {
    splitting: true,
    // As deep in dist as platform/require.js is, which finds our other files from its own place.
    chunkNames: 'chunks/[name]-[hash]',
    external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
  }),
  bundle(['telemetry/worker/export'], {
    // Their ES modules let the bundler leave out what is not used.
    mainFields: ['module', 'main'],
    conditions: ['module'],
    plugins: [builtinsUnread],
  }),
]);
const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync(
  join(ROOT, 'dist', NOTICES),
  `The bundles here include parts of these packages.\n\n${noticesFor(inputs)}`,
);
