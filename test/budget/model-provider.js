import { ManualClock } from '../../dist/budget/clock.js';
import { PoolBudget } from '../../dist/budget/pool-budget.js';

export const MINUTE = 60_000;

export function seededRandom(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** A provider's token limit, in a few lines that share nothing with the budget. */
export function tokenLimiter({ shape, limit, windowMs }) {
  let level = limit;
  let at = 0;
  return (tokens, now) => {
    if (shape === 'bucket') level = Math.min(limit, level + ((now - at) * limit) / windowMs);
    else if (Math.floor(now / windowMs) > Math.floor(at / windowMs)) level = limit;
    at = now;
    const accepted = tokens <= level;
    if (accepted) level -= tokens;
    const until = (amount) =>
      shape === 'bucket' ? ((amount - level) * windowMs) / limit : windowMs - (now % windowMs);
    return { accepted, remaining: Math.floor(level), resetMs: until(limit), retryAfterMs: until(tokens) };
  };
}

/** Offers three times the limit for `windows` windows, in mixed sizes, and runs until every call has succeeded. */
export function overload({
  shape,
  seed = 1,
  windowMs = MINUTE,
  windows = 8,
  headers = true,
  hints = true,
  options = { probe: true },
  latency = 0.05,
  underestimate = 1,
  foreignShare = 0,
  burst = false,
  priorityOf = () => 'normal',
}) {
  const limit = 100_000;
  const random = seededRandom(seed);
  const start = random() * windowMs;
  const clock = new ManualClock(start);
  const provider = tokenLimiter({ shape, limit, windowMs });
  const budget = new PoolBudget(clock, options);
  const end = start + windows * windowMs;
  const result = { calls: 0, done: 0, attempts: 0, refused: 0, used: 0, waits: [] };

  const send = (call) =>
    budget.request({
      charge: { requests: 1, tokens: Math.round(call.tokens / underestimate) },
      priority: call.priority,
      since: call.since,
      admit: (lease) =>
        clock.after(random() * windowMs * 0.002, () => {
          const { accepted, remaining, resetMs, retryAfterMs } = provider(call.tokens, clock.now());
          const limits = headers ? [{ kind: 'tokens', windowMs: MINUTE, limit, remaining, resetMs }] : [];
          result.attempts += 1;
          if (!accepted) {
            result.refused += 1;
            const failure = { class: 'rate_limited', status: 429, retryAfterMs: hints ? retryAfterMs : undefined };
            lease.release({ charge: { tokens: 0 }, limits, failure });
            return send(call);
          }
          if (clock.now() < end) result.used += call.tokens;
          result.waits.push({ ...call, waitedMs: clock.now() - call.since });
          clock.after((0.5 + random()) * latency * windowMs, () => {
            lease.answered(limits);
            lease.release({ charge: { tokens: call.tokens } });
            result.done += 1;
          });
        }),
    });

  for (let offered = 0; offered < 3 * limit * windows; result.calls += 1) {
    const tokens = random() < 0.1 ? 3000 + Math.floor(random() * 5000) : 100 + Math.floor(random() * 900);
    const call = { tokens, priority: priorityOf(result.calls) };
    clock.after(burst ? 0 : (offered / (3 * limit)) * windowMs, () => send({ ...call, since: clock.now() }));
    offered += tokens;
  }
  for (let at = 0; foreignShare > 0 && at < end - start; at += windowMs / 100) {
    clock.after(at, () => {
      const tokens = (limit * foreignShare) / 100;
      if (provider(tokens, clock.now()).accepted) result.used += tokens;
    });
  }
  clock.runAll();
  return { ...result, usedShare: result.used / (limit * windows), refusedShare: result.refused / result.attempts };
}
