import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { answerTo, open } from './exchange.js';
import {
  AWS,
  awsFrame,
  chatChunk,
  data,
  DONE,
  joined,
  named,
  plainExchange,
  SAMPLES,
  SSE,
  streamExchange,
  USAGE,
} from './samples.js';

const words = (length) => Array.from({ length }, () => 'word');
/** Text that looks like the things that a reader searches for. */
const piece = fc.constantFrom(
  'word',
  ' é漢😀',
  '"error":{"code":429}',
  '\n\ndata: [DONE]\n\n',
  '"finish_reason":"stop"',
  'message_stop',
  '\\',
  '}]',
  'ping',
);
const pieces = fc.array(piece, { minLength: 1, maxLength: 120, size: 'max' });
const offsets = fc.array(fc.nat(), { maxLength: 12 });
const within = (cuts, length) => cuts.map((cut) => cut % (length + 1));

function errorFrame(name) {
  const { type = SSE } = SAMPLES[name];
  if (type === AWS) return awsFrame('throttlingException', { message: 'Too many requests' }, 'exception');
  const error = { error: { code: 429, message: 'Slow down' } };
  return type === SSE ? data(error) : `${JSON.stringify(error)}\n`;
}

describe.each(Object.keys(SAMPLES))('%s', (name) => {
  const { frames, plain, terminal = -1, type = SSE } = SAMPLES[name];

  test('a whole stream is ok, however it is chunked and even if the app left at its end', () => {
    const property = fc.property(pieces, offsets, fc.boolean(), (texts, cuts, whole) => {
      const exchange = streamExchange(name, frames(texts));
      const answer = answerTo({ ...exchange, whole }, within(cuts, exchange.body.length));
      expect(answer).toMatchObject({ outcome: 'ok', usage: USAGE });
      expect(answer.estimated).toBeUndefined();
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test('a stream cut anywhere before its terminal event is truncated', () => {
    const property = fc.property(pieces, fc.nat(), offsets, fc.boolean(), (texts, at, cuts, whole) => {
      const all = frames(texts);
      const exchange = streamExchange(name, all);
      const length = at % (joined(all.slice(0, terminal)).length + 1);
      const answer = answerTo({ ...exchange, body: exchange.body.subarray(0, length), whole }, within(cuts, length));
      expect(answer.outcome).toBe('truncated');
    });
    fc.assert(property, { seed: 2, numRuns: 100 });
  });

  test('so is one cut at any byte up to the last of that event', () => {
    const all = frames(['Hi']);
    const exchange = streamExchange(name, all);
    const upToTerminal = joined(all.slice(0, all.length + terminal + 1));
    const end = type === AWS ? upToTerminal.length - 1 : upToTerminal.lastIndexOf('}');
    for (let length = 0; length <= end; length++) {
      expect(answerTo({ ...exchange, body: exchange.body.subarray(0, length) }).outcome, `at ${length}`).toBe(
        'truncated',
      );
    }
  });

  test('an error in the middle is found, though the stream goes on to a proper end', () => {
    const all = frames(words(600));
    const answer = answerTo(streamExchange(name, all.toSpliced(300, 0, errorFrame(name))));
    expect(answer.failure).toMatchObject({ class: 'rate_limited', inBody: true });
  });

  test('a cut stream has an estimate of its output', () => {
    const { estimated, usage } = answerTo(streamExchange(name, frames(words(2000)).slice(0, 1000)));
    expect(usage?.output).toBeUndefined();
    expect(estimated.output).toBeGreaterThan(850);
    expect(estimated.output).toBeLessThan(1150);
  });

  test('progress follows each event', () => {
    const reader = open(streamExchange(name, []));
    expect(reader.streaming).toBe(true);
    expect(reader.progress()).toEqual({ events: 0, hasOutput: false, complete: false });
    const all = frames(words(20));
    reader.push(joined(all.slice(0, 5)));
    for (const frame of all.slice(5, 15)) {
      const before = reader.progress().events;
      reader.push(joined([frame]));
      expect(reader.progress().events).toBeGreaterThan(before);
    }
    expect(reader.progress()).toMatchObject({ hasOutput: true, complete: false });
    reader.push(joined(all.slice(15)));
    expect(reader.progress().complete).toBe(true);
  });

  test('an answer with no text is empty', () => {
    expect(answerTo(streamExchange(name, frames([]))).outcome).toBe('empty');
    expect(answerTo(plainExchange(name, plain(''))).outcome).toBe('empty');
  });

  test('a plain answer is ok whole, and truncated when it stops short', () => {
    const body = `\ufeff\r\n${JSON.stringify(plain('Hello'), null, 2)}`;
    expect(answerTo(plainExchange(name, body), [1, 9])).toMatchObject({ outcome: 'ok', usage: USAGE });
    expect(answerTo(plainExchange(name, body.slice(0, -1))).outcome).toBe('truncated');
  });

  test.each(['', '<html><body>Sign in</body></html>', '{}', 'null', '[]'])('a 200 of %j is an error', (body) => {
    expect(answerTo(plainExchange(name, body)).failure).toMatchObject({ class: 'error', inBody: true });
  });
});

describe('server-sent events', () => {
  const chat = (frames) => streamExchange('OpenAI Chat', frames);
  const healthy = SAMPLES['OpenAI Chat'].frames(words(100));

  test.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['mixed line ends', (text) => `: hello\n\n${text.replaceAll('\n', '\r\n')}`],
    ['a byte order mark', (text) => `\ufeff${text}`],
    ['no space after the colon', (text) => text.replaceAll('data: ', 'data:')],
    ['data over several lines', (text) => text.replaceAll(',"choices"', ',\ndata: "choices"')],
    ['ids and comments', (text) => text.replaceAll('data: ', 'id: 1\n: note\ndata: ')],
    ['no last blank line', (text) => text.replace(DONE, '').trimEnd()],
  ])('may have %s', (_, change) => {
    expect(answerTo(chat([change(healthy.join(''))]), [999, 5001])).toMatchObject({ outcome: 'ok', usage: USAGE });
  });

  test.each([
    ': OPENROUTER PROCESSING\n\n',
    '\n\n',
    named({ type: 'ping' }),
    data({ type: 'keepalive' }),
    'event: ping\ndata: {}\n\n',
    'data:\n\n',
  ])('the keep-alive %j is not progress', (keepAlive) => {
    for (const name of ['OpenAI Chat', 'OpenAI Responses', 'Anthropic']) {
      const reader = open(streamExchange(name, []));
      reader.push(joined([...SAMPLES[name].frames(words(9)).slice(0, 6), keepAlive]));
      const before = reader.progress();
      reader.push(Buffer.from(keepAlive.repeat(3)));
      expect(reader.progress()).toEqual({ ...before, hasOutput: true });
    }
  });

  test('a wrong content type does not matter', () => {
    expect(answerTo({ ...chat(healthy), type: 'application/json' }).outcome).toBe('ok');
    expect(answerTo(chat([JSON.stringify(SAMPLES['OpenAI Chat'].plain('Hi'))])).outcome).toBe('ok');
    expect(answerTo(chat(['<html>Sign in</html>'])).failure).toMatchObject({ class: 'error', inBody: true });
  });

  test('every choice that was asked for must finish', () => {
    const first = [chatChunk({ content: 'a' }), chatChunk({ content: 'b' }, null, 1), chatChunk({}, 'stop')];
    const two = (frames) => answerTo({ ...chat(frames), request: { model: 'm', stream: true, n: 2 } });
    expect(two(first).outcome).toBe('truncated');
    expect(two([...first, chatChunk({}, 'length', 1)])).toMatchObject({
      outcome: 'output_limit',
      finishReasons: ['stop', 'length'],
    });
  });

  test('one word in the middle of long reasoning is output', () => {
    const thoughts = words(300).map((reasoning_content) => chatChunk({ content: '', reasoning_content }));
    const end = [chatChunk({}, 'stop'), DONE];
    expect(answerTo(chat([...thoughts, ...end]))).toMatchObject({ outcome: 'empty', reasoningOnly: true });
    expect(answerTo(chat([...thoughts, chatChunk({ content: '4' }), ...thoughts, ...end])).outcome).toBe('ok');
  });

  test('audio with [DONE] and no finish reason is complete', () => {
    expect(answerTo(chat([chatChunk({ audio: { data: 'UklG' } }), DONE])).outcome).toBe('ok');
  });

  test.each([
    [data({ error: { message: 'Engine died', code: 500 } }), 'error'],
    [data({ object: 'error', message: 'Queue full', code: 503 }), 'overloaded'],
    [data({ choices: [], x_groq: { error: 'over_capacity' } }), 'overloaded'],
    ['event: error\ndata: upstream went away\n\n', 'error'],
    [chatChunk({}, 'abort'), 'error'],
    [chatChunk({}, 'error'), 'error'],
    [chatChunk({}, 'insufficient_system_resource'), 'overloaded'],
  ])('[DONE] after %j is not success', (frame, outcome) => {
    expect(answerTo(chat([...healthy.slice(0, 50), frame, DONE]))).toMatchObject({
      outcome,
      failure: { inBody: true },
    });
  });

  test("[DONE] does not end another format's cut stream", () => {
    const cut = SAMPLES.Anthropic.frames(words(5)).slice(0, 5);
    expect(answerTo(streamExchange('Anthropic', [...cut, DONE])).outcome).toBe('truncated');
  });

  test('Google may write an error with no framing', () => {
    const error = JSON.stringify({ error: { code: 503, status: 'UNAVAILABLE' } }, null, 2);
    const start = SAMPLES.Gemini.frames(words(5)).slice(0, 3);
    expect(answerTo(streamExchange('Gemini', [...start, error])).outcome).toBe('overloaded');
  });

  test('a Responses rate limit is found in either order', () => {
    const start = SAMPLES['OpenAI Responses'].frames([])[0];
    const error = named({ type: 'error', code: 'rate_limit_exceeded', message: 'Please try again in 1.5s.' });
    const failed = named({ type: 'response.failed', response: { status: 'failed', error: null } });
    for (const end of [
      [error, failed],
      [failed, error],
    ]) {
      const answer = answerTo(streamExchange('OpenAI Responses', [start, ...end]));
      expect(answer.failure).toMatchObject({ class: 'rate_limited', retryAfterMs: 1500, inBody: true });
      expect(answer.estimated).toBeUndefined();
    }
  });
});
