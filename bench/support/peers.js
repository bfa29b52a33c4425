import { execSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const PEERS = join(import.meta.dirname, '..', 'peers');

/** Installs the peers' own package, unless this lockfile already is. */
export function installPeers() {
  const lockfile = readFileSync(join(PEERS, 'package-lock.json'), 'utf8');
  const installed = join(PEERS, 'node_modules', '.installed-lockfile');
  if (existsSync(installed) && readFileSync(installed, 'utf8') === lockfile) return;
  console.error('Installing the peers in bench/peers');
  execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error', { cwd: PEERS, stdio: ['ignore', 2, 2] });
  writeFileSync(installed, lockfile);
}

export const peerVersions = () => JSON.parse(readFileSync(join(PEERS, 'package.json'), 'utf8')).dependencies;
