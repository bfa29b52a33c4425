import { type ModulePatch, prototypeWith } from '../modules/module-patch.js';

/** A patch for one class of package `name`. It fits if the file defines or exports that class, with these methods. */
export function classPatch<Prototype extends object>(
  name: string,
  file: RegExp,
  className: string,
  methods: (keyof Prototype)[],
  patchClass: (prototype: Prototype) => void,
): ModulePatch {
  return {
    name,
    file,
    bindings: [className, 'exports'],
    apply(bindings) {
      const found = bindings[className] ?? (bindings.exports as Record<string, unknown> | undefined)?.[className];
      const prototype = prototypeWith<Prototype>(found, ...methods);
      if (prototype) patchClass(prototype);
      return !!prototype;
    },
  };
}
