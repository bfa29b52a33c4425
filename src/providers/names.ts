const MAX_NAME_LENGTH = 200;
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/gu;
const IDENTIFIER = /^[\w.:/@+=~-]{1,200}$/;

/** A name that the app chose, such as a model's, made fit for a label. */
export function boundedName(value: unknown): string | undefined {
  if (typeof value !== 'string' || value === '') return undefined;
  if (IDENTIFIER.test(value)) return value;
  return value.slice(0, MAX_NAME_LENGTH).replace(UNPRINTABLE, ' ');
}

/** A name that a server sent. Anything that reads like prose is dropped. */
export function identifier(value: unknown): string | undefined {
  return typeof value === 'string' && IDENTIFIER.test(value) ? value : undefined;
}
