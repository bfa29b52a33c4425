import { execSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const PEERS = join(import.meta.dirname, '..', 'peers');

export const installPeers = () => install(PEERS);

/** Installs a package of a benchmark's own, unless this lockfile already is. */
export function install(folder) {
  const lockfile = readFileSync(join(folder, 'package-lock.json'), 'utf8');
  const installed = join(folder, 'node_modules', '.installed-lockfile');
  if (existsSync(installed) && readFileSync(installed, 'utf8') === lockfile) return;
  console.error(`Installing the packages of ${folder}`);
  execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error', { cwd: folder, stdio: ['ignore', 2, 2] });
  writeFileSync(installed, lockfile);
}

export const peerVersions = () => JSON.parse(readFileSync(join(PEERS, 'package.json'), 'utf8')).dependencies;
