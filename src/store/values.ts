// node:v8 would not do: a newer Node writes what an older one cannot read, and instances lose their class in silence.
import { defaultStringifyOperations as defaults, DevalueError, parse, stringify } from 'devalue';
import { UnstorableValueError } from './errors.js';

const MAX_VALUE_MB = 64;

type Operations = Partial<typeof defaults>;

const REDUCERS = { Buffer: (value: unknown) => Buffer.isBuffer(value) && [value.toString('base64')] };
const REVIVERS = { Buffer: ([base64]: [string]) => Buffer.from(base64, 'base64') };

const STORING: Operations = {
  // devalue would take a subclass of Array or Map for the built-in and drop its fields. As an object, it is refused.
  tagOf(value: object) {
    const tag = defaults.tagOf(value);
    // Bedrock's SDK gives a body as a subclass of Uint8Array.
    if (ArrayBuffer.isView(value)) return tag;
    // A fake clock's dates are of a subclass too, with no fields.
    const builtIn = tag === 'Date' ? Object.keys(value).length === 0 : tag.replace('Temporal.', '') === classOf(value);
    return builtIn ? tag : 'Object';
  },
  // A view may look into a pool that holds other data, so only its own bytes are taken.
  viewInfo(view: ArrayBufferView) {
    const { buffer } = new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();
    return { ...defaults.viewInfo(view), buffer, byteOffset: 0, bufferByteLength: view.byteLength };
  },
};

const HASHING: Operations = {
  ...STORING,
  shapeOf(value: object) {
    const shape = defaults.shapeOf(value);
    return 'keys' in shape ? { ...shape, keys: shape.keys.toSorted() } : shape;
  },
};

/** `what` names the value in an error, as in "the input of ingest". */
export function encode(value: unknown, what: string): string {
  const text = write(value, STORING, what);
  if (Buffer.byteLength(text) <= MAX_VALUE_MB * 2 ** 20) return text;
  throw new UnstorableValueError(
    `Cannot store ${what}: it takes more than ${MAX_VALUE_MB} MB. Keep it elsewhere, and store its address.`,
  );
}

export function decode<T>(text: string): T {
  return parse(text, REVIVERS) as T;
}

/** The same for equal values, whatever the order of their properties. */
export function fingerprint(value: unknown, what: string): string {
  return process.getBuiltinModule('node:crypto').hash('sha256', write(value, HASHING, what), 'base64url');
}

function write(value: unknown, operations: Operations, what: string): string {
  try {
    return stringify(value, REDUCERS, { operations });
  } catch (error) {
    if (error instanceof RangeError) {
      throw new UnstorableValueError(`Cannot store ${what}: it is too large or too deeply nested.`);
    }
    if (!(error instanceof DevalueError)) throw error;
    throw new UnstorableValueError(
      `Cannot store ${what}: ${error.path ? `at ${error.path} is` : 'it is'} ${describe(error.value)}. ` +
        'Use plain objects, arrays, primitives, Date, Map, Set, RegExp, URL or binary data.',
    );
  }
}

/** By name, since a value may come from another realm. */
function classOf(value: object): unknown {
  return Object.getPrototypeOf(value)?.constructor?.name;
}

function describe(culprit: unknown): string {
  if (typeof culprit !== 'object' || culprit === null) return `a ${typeof culprit}`;
  const type = classOf(culprit);
  return type && type !== 'Object' ? `an instance of ${type}` : 'an object with a symbol, `__proto__` or `then` key';
}
