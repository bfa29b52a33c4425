import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { emptyFolder, pack, run } from './packing.js';

export const HOSTS = import.meta.dirname;

/** Installs this folder's packages, and the packed ratewatch beside them. */
export async function installHosts() {
  const source = emptyFolder();
  try {
    rmSync(join(HOSTS, 'node_modules', 'ratewatch'), { recursive: true, force: true });
    await run(HOSTS, 'npm', 'install', '--no-save', '--ignore-scripts', await pack(source.path));
  } finally {
    source.remove();
  }
}

/** A folder for one test, from which those packages resolve. */
export function hostFolder() {
  const folder = join(HOSTS, 'scratch', randomUUID());
  mkdirSync(folder, { recursive: true });
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
