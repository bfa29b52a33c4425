// By default Yarn makes no node_modules. It keeps packages in archives, which only its own loaders can find and read.
import { requireLazily } from './require.js';

interface PnpApi {
  resolveToUnqualified(name: string, from: string): string | null;
}

const LOADER = /--(?:require|experimental-loader) (?:"[^"]*\.pnp\.[^"]*"|\S*\.pnp\.\S*)/g;

/** The part of `NODE_OPTIONS` that a thread or process of ours needs from Yarn: its loaders, or those given by `flag`. */
export function yarnLoaders(flag = ''): string {
  const loaders = process.env.NODE_OPTIONS?.match(LOADER) ?? [];
  return loaders.filter((loader) => loader.startsWith(flag)).join(' ');
}

/** Where Yarn keeps the package that `file` would get, if it would get one. */
export function yarnFolders(name: string, file: string): string[] {
  try {
    return [requireLazily<PnpApi>('pnpapi').resolveToUnqualified(name, file)!];
  } catch {
    return [];
  }
}
