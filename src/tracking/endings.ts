import type { Failure } from '../events/outcomes.js';
import type { Answer } from '../providers/types.js';

/** How the transfer of a response came to an end: whole, by a network failure, or by what the app did. */
export type Ending = 'whole' | 'cancelled' | 'abandoned' | 'unread' | 'interrupted' | Failure;

/** Joins what a response said, if there was one, with how it ended. */
export function conclude(answer: Answer | undefined, streaming: boolean, ending: Ending): Answer {
  // An error, or a stream's terminal event, holds whatever became of the bytes after it.
  if (answer && (answer.outcome !== 'truncated' || ending === 'whole')) return answer;
  if (typeof ending === 'object')
    return { ...answer, outcome: streaming ? 'truncated' : ending.class, failure: ending };
  const outcome = ending === 'whole' || (ending === 'abandoned' && !streaming) ? 'unread' : ending;
  return { ...answer, outcome, failure: undefined };
}
