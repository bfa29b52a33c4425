import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { currentSettings } from '../settings/current.js';
import { StoreError } from './errors.js';
import { checkLocation } from './location.js';
import { isRedisUrl } from './redis-connection.js';
import type { Store } from './store.js';

const DEFAULT_FILE = '.ratewatch/store.db';

/** Hosts whose disks go with the instance, by a variable that each sets. */
const PASSING_HOSTS = {
  KUBERNETES_SERVICE_HOST: 'Kubernetes',
  AWS_LAMBDA_FUNCTION_NAME: 'AWS Lambda',
  ECS_CONTAINER_METADATA_URI_V4: 'Amazon ECS',
  K_SERVICE: 'Cloud Run',
};

const opened = new Map<string, Promise<Store>>();
const paths = new Map<string, string>();

/** Opens a Redis URL or a file. With `background`, the process need not wait for it. */
export async function openStore(location: string, background = false): Promise<Store> {
  if (isRedisUrl(location)) return (await import('./redis/open.js')).openRedis(location, background);
  return (await import('./sqlite/open.js')).openSqlite(location);
}

/** The store that the settings name, made if need be. */
export async function currentStore(background = false): Promise<Store> {
  const location = currentLocation();
  // Whoever waits on an opening in the background would not keep the process alive, so that one is not shared.
  const key = `${background && isRedisUrl(location)} ${location}`;
  const store = opened.get(key) ?? openStore(location, background).then((made) => (keepOutOfGit(location), made));
  opened.set(key, store);
  return store.catch((error: unknown) => {
    if (opened.get(key) === store) opened.delete(key);
    throw error;
  });
}

function keepOutOfGit(location: string): void {
  if (currentSettings().store !== undefined) return;
  const file = join(dirname(location), '.gitignore');
  if (!existsSync(file)) writeFileSync(file, '*\n');
}

/** The same, for a reader, who has no reason to make a file. */
export async function existingStore(background = false): Promise<Store | undefined> {
  const location = currentLocation();
  return isRedisUrl(location) || existsSync(location) ? currentStore(background) : undefined;
}

/** Refuses the default file where it would vanish, along with the work that it was to keep. */
export function requireLastingStore(): void {
  if (currentSettings().store !== undefined) return;
  const host = Object.entries(PASSING_HOSTS).find(([variable]) => process.env[variable])?.[1];
  if (!host) return;
  throw new StoreError(
    `On ${host}, ${DEFAULT_FILE} would vanish with this instance. ` +
      'Set RATEWATCH_STORE to a redis:// URL, or to a file on a persistent volume.',
  );
}

/** A file's path is fixed at first use, so that a later `process.chdir` does not split the store in two. */
function currentLocation(): string {
  const store = currentSettings().store ?? DEFAULT_FILE;
  if (isRedisUrl(store)) return store;
  checkLocation(store);
  const path = paths.get(store) ?? resolve(store);
  paths.set(store, path);
  return path;
}
