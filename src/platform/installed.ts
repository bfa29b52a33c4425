import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { yarnFolders } from './plug-n-play.js';

export interface Installed {
  name: string;
  folder: string;
  version: string;
  dependencies: string[];
}

/** The package that code in the folder `from` would get. Its `exports` may hide its manifest from `resolve`. */
export function installed(name: string, from = process.cwd()): Installed | undefined {
  const file = join(from, 'app.js');
  const folders = process.versions.pnp
    ? yarnFolders(name, file)
    : (createRequire(file).resolve.paths(name) ?? []).map((parent) => join(parent, name));
  const manifest = folders.map((folder) => join(folder, 'package.json')).find(existsSync);
  if (!manifest) return undefined;
  const { version, dependencies = {} } = JSON.parse(readFileSync(manifest, 'utf8')) as {
    version: string;
    dependencies?: object;
  };
  return { name, folder: realpathSync(join(manifest, '..')), version, dependencies: Object.keys(dependencies) };
}
