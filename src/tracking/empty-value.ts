const MAX_DEPTH = 4;
const MAX_VALUES = 1000;

/**
 * Whether a result is nothing, blank text, or a collection or plain object of such values. Numbers, booleans and
 * instances of other classes are answers. It runs none of the app's getters.
 */
export function isEmptyValue(value: unknown): boolean {
  let valuesLeft = MAX_VALUES;

  function isEmpty(item: unknown, depth: number): boolean {
    if (--valuesLeft < 0 || depth > MAX_DEPTH) return false;
    if (item == null) return true;
    if (typeof item === 'string') return !/\S/.test(item);
    if (typeof item !== 'object') return false;
    if (item instanceof Map || item instanceof Set) return item.size === 0;
    if (Array.isArray(item)) return item.every((element) => isEmpty(element, depth + 1));
    const prototype: unknown = Object.getPrototypeOf(item);
    if (prototype !== Object.prototype && prototype !== null) return false;
    for (const key in item) {
      const field = Object.getOwnPropertyDescriptor(item, key);
      if (field?.get || !isEmpty(field?.value, depth + 1)) return false;
    }
    return true;
  }

  return isEmpty(value, 0);
}
