// A CommonJS bundle has no `import.meta.url`.
const here = (): string | URL => import.meta.url ?? process.getBuiltinModule('node:url').pathToFileURL(__filename);

/** Loads a dependency on first use, where the caller cannot await. A relative path starts from a folder in `src`. */
export function requireLazily<Exports>(specifier: string): Exports {
  return process.getBuiltinModule('node:module').createRequire(here())(specifier) as Exports;
}

/** A file of ours that runs in a thread of its own, by its path in `dist`. */
export function ownFile(path: string): URL {
  return new URL(`../${path}`, here());
}
