/** Loads a dependency on first use, where the caller cannot await. */
export function requireLazily<Exports>(specifier: string): Exports {
  return process.getBuiltinModule('node:module').createRequire(import.meta.url)(specifier) as Exports;
}
