import { expect, test } from 'vitest';
import { answerTo, NOW } from './exchange.js';

const error = (message, code, type) => ({ error: { message, code, type } });
const anthropic = (type, message, error_code) => ({ type: 'error', error: { type, message, details: { error_code } } });
const reached = (what, rest = 'Limit 300, Used 290, Requested 20') =>
  error(`Rate limit reached for m on ${what}: ${rest}. Add a payment method under billing.`, 'rate_limit_exceeded');
const google = (message, ...quotaIds) => ({
  error: {
    code: 429,
    status: 'RESOURCE_EXHAUSTED',
    message,
    details: [{ violations: quotaIds.map((quotaId) => ({ quotaId, quotaValue: '1000' })) }, { retryDelay: '22s' }],
  },
});
const BILLING = 'You exceeded your current quota, please check your plan and billing details.';
const aws = (type) => ({ 'x-amzn-errortype': `${type}:http://internal.amazon.com/coral/` });
const keyLimit = (type, limit, remaining) =>
  error(
    `Rate limit exceeded for team: daily-news. Limit type: ${type}. Current limit: ${limit}, Remaining: ${remaining}. Limit resets at: 2026-01-01 00:01:00 UTC`,
    '429',
  );
const deploymentLimit = error('Model rate limit exceeded. RPM limit=2, current usage=3', '429');

/** Status, body, the class with its limit, and headers. */
const CASES = {
  OpenAI: [
    [429, reached('tokens per min (TPM)'), 'rate_limited tokens'],
    [429, reached('requests per min (RPM)'), 'rate_limited requests'],
    [429, reached('requests per day (RPD)'), 'quota_exhausted requests'],
    [429, error('Slow down', 'slow_down'), 'rate_limited'],
    [503, error('', 'server_is_overloaded'), 'overloaded'],
    [429, error(BILLING, null, 'insufficient_quota'), 'quota_exhausted spend'],
    [429, error('', 'credit_balance_exhausted'), 'quota_exhausted spend'],
    [429, error('', 'api_key_spend_limit_exceeded'), 'quota_exhausted spend'],
    [429, error('', 'organization_usage_limit_exceeded'), 'quota_exhausted spend'],
    [429, error('Request too large for m', 'rate_limit_exceeded', 'tokens'), 'too_large tokens'],
    [400, error('', 'context_length_exceeded'), 'too_large context'],
    [401, error('Incorrect API key', 'invalid_api_key'), 'error'],
    [400, error('Unknown parameter "rate limit per day"'), 'error'],
  ],
  Azure: [
    [429, error('Exceeded rate limit.', 'RateLimitReached'), 'rate_limited tokens', { 'x-ratelimit-type': 'Tokens' }],
    [429, error('The system is experiencing high demand.', '429'), 'overloaded'],
    [403, { statusCode: 403, message: 'Out of call volume quota.' }, 'quota_exhausted'],
    [403, error('Access denied due to firewall rules.'), 'error'],
    [400, error('The prompt was filtered.', 'content_filter'), 'error'],
    [408, 'upstream request timeout', 'timeout'],
  ],
  Anthropic: [
    [429, anthropic('rate_limit_error', 'rate limit of 80,000 output tokens per minute'), 'rate_limited output_tokens'],
    [429, anthropic('rate_limit_error', 'Number of concurrent connections'), 'rate_limited concurrency'],
    [429, anthropic('rate_limit_error', '', 'ramp_limit_exceeded'), 'rate_limited'],
    [529, anthropic('overloaded_error', 'Overloaded'), 'overloaded'],
    [500, anthropic('api_error', 'Internal server error'), 'error'],
    [504, anthropic('timeout_error', ''), 'timeout'],
    [429, anthropic('rate_limit_error', '', 'enforced_spend_limit_reached'), 'quota_exhausted spend'],
    [429, anthropic('rate_limit_error', '', 'contract_spend_limit_reached'), 'quota_exhausted spend'],
    [400, anthropic('invalid_request_error', 'You have reached your API usage limits.'), 'quota_exhausted spend'],
    [400, anthropic('invalid_request_error', 'Your credit balance is too low.'), 'quota_exhausted spend'],
    [402, anthropic('billing_error', ''), 'quota_exhausted spend'],
    [413, anthropic('request_too_large', ''), 'too_large'],
    [400, anthropic('invalid_request_error', 'prompt is too long: 9 tokens > 8 maximum'), 'too_large context'],
  ],
  Google: [
    [429, google(BILLING, 'GenerateContentInputTokensPerModelPerMinute'), 'rate_limited input_tokens'],
    [429, [google(BILLING, 'GenerateRequestsPerMinutePerProject')], 'rate_limited requests'],
    [429, google(BILLING, 'InputTokensPerMinute', 'GenerateRequestsPerDayPerProject'), 'quota_exhausted requests'],
    [429, google(`${BILLING} limit: 0, model: m`, 'GenerateRequestsPerMinute'), 'quota_exhausted requests'],
    [429, google(BILLING), 'rate_limited'],
    [429, google('Your project has exceeded its monthly spending cap.'), 'quota_exhausted spend'],
    [429, google('Your prepayment credits are depleted.'), 'quota_exhausted spend'],
    [429, error('', 'quota_exceeded'), 'quota_exhausted'],
    [503, { error: { code: 503, status: 'UNAVAILABLE' } }, 'overloaded'],
    [429, google('Resource exhausted. Please try again later.'), 'overloaded'],
    [429, google('Too many requests. Exceeded the Provisioned Throughput.'), 'rate_limited'],
    [
      400,
      error('The input token count (9) exceeds the maximum number of tokens allowed (8).', 400),
      'too_large context',
    ],
  ],
  Bedrock: [
    [429, { message: 'Too many tokens, please wait.' }, 'rate_limited tokens', aws('ThrottlingException')],
    [429, { message: 'Too many tokens per day, please wait.' }, 'quota_exhausted tokens', aws('ThrottlingException')],
    [429, {}, 'overloaded', aws('ModelNotReadyException')],
    [408, {}, 'overloaded', aws('ModelTimeoutException')],
    [503, { message: 'Too many connections' }, 'overloaded concurrency', aws('ServiceUnavailableException')],
    [400, {}, 'quota_exhausted', aws('ServiceQuotaExceededException')],
    [400, { message: 'Input is too long for requested model.' }, 'too_large context', aws('ValidationException')],
    [400, { message: 'Malformed input' }, 'error', aws('ValidationException')],
    [424, {}, 'error', aws('ModelErrorException')],
  ],
  'Groq, Mistral and Cohere': [
    [498, error('', 'capacity_exceeded'), 'overloaded'],
    [413, reached('tokens per minute (TPM)', 'Limit 6000, Requested 9000'), 'too_large tokens'],
    [400, error('', 'blocked_api_access'), 'quota_exhausted spend'],
    [400, error('the maximum value for `max_tokens` is less than the `context_window` for this model'), 'error'],
    [429, reached('tokens per day (TPD)'), 'quota_exhausted tokens'],
    [429, { object: 'error', type: 'rate_limited', code: '1300' }, 'rate_limited'],
    [429, { object: 'error', message: 'Service tier capacity exceeded.', code: null }, 'overloaded'],
    [429, { message: 'A Trial key is limited to 10 API calls / minute.' }, 'rate_limited requests'],
    [429, { message: 'A Trial key is limited to 1000 API calls / month.' }, 'quota_exhausted requests'],
    [498, { message: 'invalid token' }, 'error'],
  ],
  'gateways and local servers': [
    [429, { error: { code: 429, metadata: { error_type: 'capacity_exhausted' } } }, 'overloaded'],
    [429, error('Rate limit exceeded: free-models-per-day', 429), 'quota_exhausted requests'],
    [429, error('minimax/minimax-m2 is temporarily rate-limited upstream', 429), 'rate_limited'],
    [429, error('RateLimitError: on tokens per min (TPM)', '429', 'throttling_error'), 'rate_limited tokens'],
    [429, error(`OpenAIException - ${BILLING} See https://platform.openai.com/docs`, '429'), 'quota_exhausted spend'],
    [429, error('No deployments available for selected model, Try again in 5 seconds.', '429'), 'overloaded'],
    [429, error("No deployments available. Deployments={'a': {'current_tpm': 9, 'tpm_limit': 9}}"), 'rate_limited'],
    [429, keyLimit('requests', 10, 0), 'rate_limited requests'],
    [429, keyLimit('tokens', 200, 80), 'rate_limited tokens'],
    [429, keyLimit('tokens', 20, 20), 'too_large tokens'],
    [429, keyLimit('requests', 0, 0), 'quota_exhausted requests'],
    [429, keyLimit('max_parallel_requests', 2, 0), 'rate_limited concurrency'],
    [429, deploymentLimit, 'rate_limited requests'],
    [429, error('Raise max_parallel_requests (or the rpm/tpm it is derived from)'), 'rate_limited concurrency'],
    [500, error("This would exceed your organization's rate limit of 9 tokens per minute"), 'rate_limited tokens'],
    [500, error('The rate limit store is down'), 'error'],
    [500, error('input (900 tokens) is too large to process', 500, 'server_error'), 'too_large context'],
    [400, error('', 400, 'exceed_context_size_error'), 'too_large context'],
    [500, error('Context size has been exceeded.', 500, 'server_error'), 'overloaded'],
    [422, error('', '422', 'budget_exceeded'), 'quota_exhausted spend'],
    [402, '', 'quota_exhausted spend'],
    [503, { error: 'server busy' }, 'overloaded'],
    [429, '<html>Too Many Requests</html>', 'rate_limited'],
    [502, '<html>Bad Gateway</html>', 'error'],
    [429, '', 'rate_limited'],
    [429, '', 'quota_exhausted', { 'retry-after': '259200' }],
  ],
};

test.each(Object.entries(CASES))('errors of %s', (_, cases) => {
  for (const [status, body, wanted, headers] of cases) {
    const { outcome, failure } = answerTo({ status, body, headers });
    expect(`${outcome} ${failure.limit ?? ''}`.trim(), `${status} ${JSON.stringify(body)}`).toBe(wanted);
    expect(failure).toMatchObject({ class: outcome, status });
    expect(failure.inBody).toBeUndefined();
  }
});

test.each([
  [{ 'retry-after': '1.5' }, '', 1500],
  [{ 'retry-after': '259200' }, '', 259_200_000],
  [{ 'retry-after': new Date(NOW + 9000).toUTCString() }, '', 9000],
  [{ 'retry-after': new Date(NOW - 9000).toUTCString() }, '', 0],
  [{ 'retry-after': new Date(NOW - 55_000).toUTCString(), date: new Date(NOW - 60_000).toUTCString() }, '', 5000],
  [{ 'retry-after': '2', 'retry-after-ms': '1200' }, '', 1200],
  [{ 'retry-after': '1', 'retry-after-ms': '0' }, '', 1000],
  [{ 'x-amz-retry-after': '250' }, '', 250],
  [{ 'x-ratelimit-reset': String(NOW + 7000) }, '', 7000],
  [{ 'x-ratelimit-reset': String(NOW / 1000 + 7) }, '', 7000],
  [{ 'llm_provider-retry-after': '60' }, '', 60_000],
  [{ 'retry-after': '5', 'llm_provider-retry-after': '60' }, '', 5000],
  [{}, keyLimit('requests', 10, 0), 60_000],
  [{ date: new Date(NOW + 20_000).toUTCString() }, keyLimit('requests', 10, 0), 40_000],
  [{ 'retry-after': '-1' }, '', undefined],
  [{ 'retry-after': 'soon' }, '', undefined],
  [{}, google(''), 22_000],
  [{}, error('Please try again in 2m59.56s. Need more?'), 179_560],
  [{}, error('Please try again in 644ms.'), 644],
  [{}, error('Please retry after 6 seconds.'), 6000],
  [{}, { error: { metadata: { headers: { 'X-RateLimit-Reset': String(NOW + 3000) } } } }, 3000],
])('the wait in %j %j', (headers, body, wait) => {
  expect(answerTo({ status: 429, headers, body }).failure.retryAfterMs).toBe(wait);
});

test('an error that names its limit gives a reading', () => {
  const limits = (body) => answerTo({ status: 429, body }).limits;
  expect(limits(reached('tokens per day (TPD)'))).toEqual([
    { kind: 'tokens', windowMs: 86_400_000, limit: 300, remaining: 10 },
  ]);
  expect(limits(google('', 'RequestsPerMinute'))).toEqual([{ kind: 'requests', windowMs: 60_000, limit: 1000 }]);
  expect(limits(keyLimit('tokens', 200, 80))).toEqual([
    { kind: 'tokens', windowMs: 60_000, limit: 200, remaining: 80 },
  ]);
  expect(limits(keyLimit('max_parallel_requests', 2, 0))).toBeUndefined();
  // The model may have other deployments, so this is not its limit.
  expect(limits(deploymentLimit)).toBeUndefined();
});

test('an ordinary 429 for a prompt far past the whole limit is too large', () => {
  const request = { model: 'm', messages: ['word '.repeat(4000)] };
  expect(answerTo({ status: 429, request, body: google('', 'InputTokensPerMinute') }).outcome).toBe('too_large');
  expect(answerTo({ status: 429, request, body: google('', 'RequestsPerMinute') }).outcome).toBe('rate_limited');
});

test.each([
  ['rate_limit_exceeded', 'rate_limit_exceeded'],
  ['DeploymentNotFound', 'DeploymentNotFound'],
  [1300, '1300'],
  ['sk-proj-abc123', undefined],
  ['hunter_two', undefined],
  ['4111111111111111', undefined],
  ['invalid key', undefined],
])('the code %j is passed on as %j', (code, passed) => {
  expect(answerTo({ status: 400, body: error('', code) }).failure.code).toBe(passed);
});
