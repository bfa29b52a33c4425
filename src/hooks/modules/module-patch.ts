/** A patch for classes or functions of another package, applied as the file that defines them loads. */
export interface ModulePatch {
  /** What users call the package. */
  name: string;
  /** Matches the end of the file's path, after `node_modules/`. */
  file: RegExp;
  /** It looks through many files for what another patch vouches for, so `doctor` need not load them all. */
  searches?: true;
  /** Top-level names in that file. Each is handed over, or `undefined` where the file lacks it. */
  bindings: readonly string[];
  /** Top-level functions in that file, which `apply` gets among the bindings and may assign to. */
  replaces?: readonly string[];
  /** Returns whether the patch fitted. It may be called again for another copy of the package. */
  apply(bindings: Record<string, unknown>): boolean;
}

/** The part of a patch that a loader needs, which can cross to another thread. */
export type PatchTarget = Pick<ModulePatch, 'file' | 'bindings' | 'replaces'>;

/** The prototype of `value`, if that is a class with all of these methods. */
export function prototypeWith<Prototype extends object>(
  value: unknown,
  ...methods: (keyof Prototype)[]
): Prototype | undefined {
  const prototype = typeof value === 'function' ? (value.prototype as Prototype | undefined) : undefined;
  return prototype && methods.every((name) => typeof prototype[name] === 'function') ? prototype : undefined;
}
