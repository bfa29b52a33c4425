import { matcher, type Matcher } from './match.js';
import { checkReply, type Match, type Reply, type ReplyPicker } from './options.js';
import type { SimulatedRequest } from './types.js';

function picker(reply: Reply | ReplyPicker | undefined): (request: SimulatedRequest) => Reply | Promise<Reply> {
  if (typeof reply === 'function') return async (request) => checkReply(await reply(request));
  const checked = checkReply(reply);
  return () => checked;
}

interface Line {
  matches: Matcher;
  pick: ReturnType<typeof picker>;
  timesLeft: number;
}

/** The replies that wait for their requests, and the one for all others. */
export class Script {
  #lines: Line[] = [];
  #fallback = picker(undefined);

  setDefault(reply: Reply | ReplyPicker | undefined): void {
    this.#fallback = picker(reply);
  }

  add(match: Match, replies: (Reply | ReplyPicker)[]): void {
    const matches = matcher(match);
    if (replies.length === 0) throw new TypeError('A simulator script needs at least one reply after its match.');
    const lines = replies.map((reply) => {
      const pick = picker(reply);
      return { matches, pick, timesLeft: typeof reply === 'function' ? 1 : (reply.times ?? 1) };
    });
    for (const line of lines) this.#lines.push(line);
  }

  clear(): void {
    this.#lines = [];
  }

  next(request: SimulatedRequest): Reply | Promise<Reply> {
    const line = this.#lines.find(({ matches }) => matches(request));
    if (!line) return this.#fallback(request);
    if (--line.timesLeft === 0) this.#lines.splice(this.#lines.indexOf(line), 1);
    return line.pick(request);
  }
}
