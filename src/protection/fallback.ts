import { activeRuntime } from '../events/runtime.js';
import { now } from '../platform/clock.js';
import { Evidence } from '../tracking/evidence.js';
import { flawBehind, isLimitFlaw } from '../tracking/flaw-behind.js';

type Alternative = () => unknown;

/**
 * Gives the answer of the first function that does not meet a rate limit, a spent quota or overload. Any other error is
 * thrown as it is, and so is that of the last function.
 */
export async function fallback<const Alternatives extends readonly Alternative[]>(
  alternatives: Alternatives,
): Promise<Awaited<ReturnType<Alternatives[number]>>> {
  if (!Array.isArray(alternatives) || alternatives.length === 0 || alternatives.some((f) => typeof f !== 'function')) {
    throw new TypeError('fallback needs a list of functions, as in fallback([() => ask(large), () => ask(small)]).');
  }
  for (let position = 1; ; position++) {
    const evidence = new Evidence();
    try {
      const answer = await evidence.run(alternatives[position - 1]);
      evidence.close();
      if (position > 1) Evidence.current()?.note({ reason: 'lesser' });
      return answer as Awaited<ReturnType<Alternatives[number]>>;
    } catch (error) {
      const flaw = flawBehind(error);
      const flaws = evidence.close();
      if (position === alternatives.length || !isLimitFlaw(flaw)) throw error;
      evidence.forgive(flaws);
      const runtime = activeRuntime();
      const [from, to] = [`#${position}`, `#${position + 1}`];
      runtime?.emit({ type: 'fallback', at: now(), place: runtime.place(), from, to, reason: flaw.reason });
    }
  }
}
