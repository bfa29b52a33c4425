import { PromptTooLargeError, RetryBudgetError, TruncatedStreamError } from 'ratewatch';

const OURS = { PromptTooLargeError, RetryBudgetError, TruncatedStreamError };

/** What a call came to, as plain data. `ours` is the first of ratewatch's errors among the causes, at `depth`. */
export async function outcomeOf(work) {
  try {
    return { value: await work() };
  } catch (error) {
    const causes = [];
    for (let link = error; link && causes.length < 8; link = link.cause ?? link.lastError) causes.push(link);
    const depth = causes.findIndex((link) => Object.values(OURS).some((type) => link instanceof type));
    const ours = causes[depth];
    return {
      thrown: error?.constructor.name,
      code: error?.code,
      depth,
      ours: ours && { ...ours },
      cause: ours?.cause?.constructor.name,
    };
  }
}
