import shimmer from 'shimmer';
import { guarded } from '../platform/guard.js';

export type Undo = () => void;

// By default shimmer logs to the console.
shimmer({ logger() {} });

/**
 * Replaces a method, keeping its name, length and properties. The undo puts the original back, unless someone has
 * wrapped ours in the meantime; ours then stays, and passes calls through once nothing is listening.
 */
export function patch<Target extends object, Name extends keyof Target>(
  target: Target,
  name: Name,
  wrap: (original: Target[Name]) => Target[Name],
): Undo {
  const before = Object.getOwnPropertyDescriptor(target, name);
  shimmer.wrap(target, name, (original) => {
    const wrapper = wrap(original);
    const { prototype: _, arguments: __, caller: ___, ...looks } = Object.getOwnPropertyDescriptors(original as object);
    return Object.defineProperties(wrapper, looks);
  });
  const wrapper = target[name];
  // OpenTelemetry's instrumentations remove any wrapper that bears shimmer's marks, taking it for their own.
  for (const mark of ['__wrapped', '__unwrap', '__original']) Reflect.deleteProperty(wrapper as object, mark);
  return () => {
    if (target[name] !== wrapper) return;
    if (before) Object.defineProperty(target, name, before);
    else Reflect.deleteProperty(target, name);
  };
}

export function undoAll(undos: Undo[]): Undo {
  return () => {
    for (const undo of undos.splice(0).reverse()) undo();
  };
}

type AnyMethod = (...args: unknown[]) => unknown;

/** Shows us each call of one object's method, before it runs. */
export function before<Target extends object>(
  target: Target,
  name: keyof Target,
  look: (...args: unknown[]) => void,
): void {
  const safeLook = guarded('a hook', look);
  const original = target[name] as AnyMethod;
  Object.defineProperty(target, name, {
    configurable: true,
    writable: true,
    value(this: Target, ...args: unknown[]) {
      safeLook(...args);
      return original.apply(this, args);
    },
  });
}
