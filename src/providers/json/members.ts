import { count, isObject, type Json } from './values.js';

/** The members of a request's JSON object. */
export interface Members {
  /** Present, and not null. */
  has(key: string): boolean;
  isList(key: string): boolean;
  isTrue(key: string): boolean;
  count(key: string): number | undefined;
  /** For small values. */
  value(key: string): unknown;
  member(key: string): Members | undefined;
}

/** The members of the object that a library made the JSON from. */
export class ObjectMembers implements Members {
  readonly #object: Json;

  constructor(object: Json) {
    this.#object = object;
  }

  has(key: string): boolean {
    return this.value(key) != null;
  }

  isList(key: string): boolean {
    return Array.isArray(this.value(key));
  }

  isTrue(key: string): boolean {
    return this.value(key) === true;
  }

  count(key: string): number | undefined {
    return count(this.value(key));
  }

  value(key: string): unknown {
    return this.#object[key];
  }

  member(key: string): Members | undefined {
    const value = this.value(key);
    return isObject(value) ? new ObjectMembers(value) : undefined;
  }
}
