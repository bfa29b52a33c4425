/** Our instrumentation scope. A test holds the version to that of package.json, which a bundle does not carry. */
export const SCOPE_NAME = 'ratewatch';
export const SCOPE_VERSION = '0.1.0';

/** The name of our output. All entry points share it, so only one of them records. */
export const OUTPUT = 'telemetry';
