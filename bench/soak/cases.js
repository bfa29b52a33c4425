// What the soak asks for. A request names its case in its prompt, and gets that case's reply.
export const USAGE = { input: 11, output: 7 };

const answer = (reply) => ({ usage: USAGE, ...reply });

/** `weight` is its share of the calls. The rest is what ratewatch must make of it, inside an agent that catches errors. */
export const CASES = {
  plain: { weight: 60, reply: answer(), outcome: 'ok' },
  streamed: { weight: 25, stream: true, reply: answer(), outcome: 'ok' },
  retried: {
    weight: 4,
    firstReply: { rateLimit: 'tokens', retryAfterMs: 1 },
    reply: answer(),
    outcome: 'ok',
    anomalies: ['retry_absorbed'],
  },
  limited: {
    weight: 2,
    reply: { rateLimit: 'requests' },
    outcome: 'rate_limited',
    anomalies: ['swallowed_error', 'null_result'],
  },
  spent: {
    weight: 1,
    reply: { quota: 'daily' },
    outcome: 'quota_exhausted',
    anomalies: ['quota_exhausted', 'swallowed_error', 'null_result'],
  },
  reset: {
    weight: 1,
    reply: { reset: true },
    outcome: 'connection_error',
    anomalies: ['swallowed_error', 'null_result'],
  },
  empty: { weight: 2, reply: answer({ empty: true }), outcome: 'empty', anomalies: ['empty_response', 'null_result'] },
  long: { weight: 1, reply: answer({ outputLimit: true }), outcome: 'output_limit', anomalies: ['output_limit'] },
  cut: { weight: 2, stream: true, reply: { cut: 'clean' }, outcome: 'truncated', anomalies: ['truncated_stream'] },
  left: { weight: 2, stream: true, breaks: true, reply: { stall: true }, outcome: 'cancelled' },
};

export const promptFor = (name, padding = '') => `case:${name} ${padding}`;

/** The reply to a request with this text in it, on its first try or a later one. */
export function replyTo(text, retryCount) {
  const { firstReply, reply } = CASES[/case:(\w+)/.exec(text)[1]];
  return (retryCount === '0' && firstReply) || reply;
}
