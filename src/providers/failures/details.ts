import { isObject, list, object, parse, type Json } from '../json/values.js';

const MAX_MESSAGE_LENGTH = 4096;

/** An error of any provider, in one shape. Its text is for classifying, and never leaves this folder. */
export interface ErrorDetails {
  /** The most specific first. */
  codes: string[];
  message: string;
  /** An HTTP status given inside the error. */
  status?: number;
  /** Google's typed details. */
  details: Json[];
  /** The upstream's headers, which OpenRouter passes on inside the error. */
  headers: Json;
}

function isStatus(value: unknown): boolean {
  const status = typeof value === 'string' || typeof value === 'number' ? Number(value) : 0;
  return Number.isInteger(status) && status >= 400 && status < 600;
}

export function detailsOf(body: Json, awsErrorType?: string | null): ErrorDetails {
  const error = isObject(body.error) ? body.error : body;
  const metadata = object(error.metadata);
  const codes = [
    object(error.details).error_code ?? error.error_code,
    metadata.error_type,
    awsErrorType?.split(':', 1)[0],
    typeof error.code === 'number' ? undefined : error.code,
    error.status,
    error.type,
    error.__type,
    error.code,
  ];
  const texts = [error.message, error.Message, body.error, error.detail, object(error.message).detail, metadata.raw];
  const status = [error.status_code, error.statusCode, error.code, error.status].find(isStatus);
  return {
    codes: codes
      .filter((code) => typeof code === 'string' || typeof code === 'number')
      .map((code) => String(code).slice(0, 100))
      .filter((code) => code !== 'error'),
    message: texts
      .filter((text) => typeof text === 'string')
      .map((text) => text.slice(0, MAX_MESSAGE_LENGTH))
      .join('\n'),
    status: status === undefined ? undefined : Number(status),
    details: list(error.details).slice(0, 100).map(object),
    headers: object(metadata.headers),
  };
}

/** Finds the error in a body that may wrap it in an array or an event, or be plain text or HTML. */
export function errorIn(text: string): Json {
  const start = text.indexOf('{');
  const json = start === -1 ? undefined : parse(text.slice(start, text.lastIndexOf('}') + 1));
  return isObject(json) ? json : { message: text };
}
