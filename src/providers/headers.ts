import type { HeaderSource } from './types.js';

type Pairs = Iterable<readonly unknown[]>;

/** A view of headers in any form that `fetch` or Node takes. It copies nothing until a header is asked for. */
export function headerSource(headers: object | undefined): HeaderSource {
  // A Map has a `get` too, but its names have any case and its values any type.
  const isPairs = Array.isArray(headers) || headers instanceof Map;
  if (!isPairs && typeof (headers as HeaderSource | undefined)?.get === 'function') return headers as HeaderSource;
  let byName: Map<string, unknown> | undefined;
  return {
    get(name) {
      if (!byName) {
        byName = new Map();
        const pairs = isPairs ? (headers as Pairs) : Object.entries(headers ?? {});
        for (const [key, value] of pairs) byName.set(String(key).toLowerCase(), value);
      }
      const value = byName.get(name);
      return value == null ? undefined : String(value);
    },
  };
}
