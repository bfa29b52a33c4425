import { patch } from '../patch.js';

/** Wraps a function that a patch `replaces`, keeping its looks. Returns whether the file has it. */
export function replaceFunction<Original>(
  bindings: Record<string, unknown>,
  name: string,
  wrap: (original: Original) => unknown,
): boolean {
  // On the bindings themselves, `patch` would define a property in place of the setter that reaches into the file.
  const holder = { original: bindings[name] };
  if (typeof holder.original !== 'function') return false;
  patch(holder, 'original', (original) => wrap(original as Original));
  bindings[name] = holder.original;
  // In CommonJS, the export is a copy.
  if (bindings.exports) Reflect.set(bindings.exports, name, holder.original);
  return true;
}
