import { PRIORITIES } from '../events/events.js';
import { activeRuntime, type BudgetLease, type BudgetRequest } from '../events/runtime.js';

function checkAmounts(where: string, amounts: Record<string, unknown>): void {
  for (const [name, amount] of Object.entries(amounts)) {
    if (amount === undefined || (Number.isFinite(amount) && Number(amount) >= 0)) continue;
    throw new TypeError(`ratewatch: ${where}() expects ${name} to be a number, 0 or more`);
  }
}

export const budget = {
  /**
   * Waits for quota for one request that ratewatch cannot see, such as one over a WebSocket. Release the lease when the
   * request is over. Without protection it resolves at once.
   */
  async acquire(request: BudgetRequest): Promise<BudgetLease> {
    const { model, priority, inputTokens, outputTokens, maxWaitMs } = request ?? {};
    if (typeof model !== 'string' || model === '') throw new TypeError('ratewatch: acquire() expects a model');
    if (priority !== undefined && !PRIORITIES.includes(priority)) {
      throw new TypeError("ratewatch: acquire() expects priority to be 'high', 'normal' or 'low'");
    }
    checkAmounts('acquire', { inputTokens, outputTokens, maxWaitMs });
    const lease = await activeRuntime()?.acquire?.(request);
    return {
      waitedMs: lease?.waitedMs ?? 0,
      release(used = {}) {
        try {
          checkAmounts('release', {
            inputTokens: used.inputTokens,
            outputTokens: used.outputTokens,
            retryAfterMs: used.retryAfterMs,
          });
          lease?.release(used);
        } finally {
          // Wrong figures must not cost the slot. A second release does nothing.
          lease?.release();
        }
      },
    };
  },
};
