import { composeAnswer, type TokenCounter } from './answer.js';
import type { Books } from './books.js';
import type { Connection } from './connection.js';
import { DEFAULT_AFTER, deliver } from './deliver.js';
import type { Limiter } from './limiter.js';
import type { LimitRule, Reply } from './options.js';
import { explain, scriptedProblem } from './problem.js';
import { PROVIDERS } from './providers/index.js';
import { answerPlan, complaintPlan, errorIn200Plan, jsonPlan, rawPlan, type Plan } from './response.js';
import type { Script } from './script.js';
import type { Format, Problem, SimulatedRequest, TokenUsage } from './types.js';

/** What all of a simulator's requests share. */
export interface World {
  now: () => number;
  countTokens: TokenCounter;
  /** The window is shorter than a real minute. */
  compressed: boolean;
  limiter: Limiter;
  script: Script;
  books: Books;
}

/** A response, and the tokens that the model spends on it. */
interface Outcome {
  plan: Plan;
  usage?: TokenUsage;
}

function decide(
  world: World,
  format: Format,
  request: SimulatedRequest,
  reply: Reply,
  problem: Problem | undefined,
): Outcome {
  if (reply.raw) return { plan: rawPlan(reply.raw) };
  if (reply.redirect) {
    return {
      plan: rawPlan({ status: 307, headers: { location: reply.redirect === true ? request.path : reply.redirect } }),
    };
  }
  const answer = composeAnswer(reply, request, world.countTokens);
  if (!problem) {
    return {
      plan: answerPlan(format, answer, request),
      usage: format.stream ? answer.usage : { ...answer.usage, output: 0 },
    };
  }
  const provider = PROVIDERS[request.provider];
  const error = explain(problem, provider, request, reply, world.compressed);
  const body = provider.errorBody(error);
  if (!reply.in200) return { plan: jsonPlan(error.status, body, error.headers) };
  return { plan: errorIn200Plan(format, answer, request, error, body, reply.after ?? DEFAULT_AFTER) };
}

async function choose(
  world: World,
  format: Format,
  request: SimulatedRequest,
  refusal: Problem | undefined,
  rule: LimitRule,
): Promise<Outcome & { reply: Reply }> {
  try {
    const reply = refusal ? {} : await world.script.next(request);
    return { reply, ...decide(world, format, request, reply, refusal ?? scriptedProblem(reply, request, rule)) };
  } catch (error) {
    // A fault in a test's own function is a 400, so that no SDK hides it behind retries.
    return { reply: {}, plan: complaintPlan(400, `The simulator could not reply: ${String(error)}`) };
  }
}

/** Plays what comes before the headers. Tells whether a response is to follow. */
async function holdBack(reply: Reply, connection: Connection): Promise<boolean> {
  if (reply.hold) await connection.until(reply.hold);
  if (reply.delayMs) await connection.sleep(reply.delayMs);
  if (reply.hang) await connection.until();
  if (reply.reset) connection.reset();
  return !reply.reset && !connection.closed;
}

/** Takes one request from its arrival to its entry in the books. */
export async function serve(
  world: World,
  format: Format,
  request: SimulatedRequest,
  connection: Connection,
): Promise<void> {
  const provider = PROVIDERS[request.provider];
  const pool = world.limiter.poolOf(request, provider);
  const refusal = pool.admit(request);
  if (refusal) request.limited = refusal.name;
  // Providers read their limits as a request arrives, however long its answer takes.
  const limitHeaders = provider.headers(pool.read(request.at), request);
  world.books.arrived(request);

  let spent: TokenUsage | undefined;
  try {
    const { reply, plan, usage } = await choose(world, format, request, refusal, pool.rule);
    spent = usage;
    if (await holdBack(reply, connection)) {
      const headers = reply.raw ? plan.headers : { ...limitHeaders, ...plan.headers };
      world.books.answered(request, plan.status);
      if (await deliver({ ...plan, headers }, reply, connection, request)) request.usage = usage;
    }
    if (connection.closed && !request.usage && !reply.cut && !reply.reset) request.aborted = true;
  } finally {
    const now = world.now();
    world.books.ended(request, refusal ? 0 : pool.settle(request, spent, now), now);
  }
}
