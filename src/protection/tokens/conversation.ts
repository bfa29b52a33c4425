// Finds the pieces of a conversation that can be dropped without making it invalid.
import { isFields, listOf, type Fields } from './shapes.js';

function roleOf(message: Fields): string {
  // LangChain's messages have a type in place of a role.
  return String(message.role ?? message.type ?? 'user').toLowerCase();
}

function partsOf(message: Fields): Fields[] {
  return listOf(message.content ?? message.parts).filter(isFields);
}

function callsIn(message: Fields): number {
  const listed = listOf(message.tool_calls ?? message.toolCalls ?? message.function_call).length;
  if (listed > 0) return listed;
  if (message.call_id && roleOf(message).endsWith('_call')) return 1;
  return partsOf(message).filter(
    (part) => part.type === 'tool_use' || part.type === 'tool-call' || part.toolUse || part.functionCall,
  ).length;
}

function resultsIn(message: Fields): number {
  const parts = partsOf(message).filter(
    (part) => part.type === 'tool_result' || part.type === 'tool-result' || part.toolResult || part.functionResponse,
  );
  return parts.length || Number(/^(tool|function|.*_call_output|function_result)$/.test(roleOf(message)));
}

/** Positions of messages that go or stay together. */
type Piece = number[];

interface Turn {
  /** What the user said, and the model's final answer. */
  talk: Piece;
  /** Each is what led up to some tool calls, the calls and all their results. */
  exchanges: Piece[];
}

function turnsOf(messages: readonly unknown[]): Turn[] {
  const turns: Turn[] = [];
  let turn: Turn = { talk: [], exchanges: [] };
  let pending: Piece = [];
  let open = 0;
  const endTurn = () => {
    turns.push({ talk: turn.talk.concat(pending), exchanges: turn.exchanges });
    turn = { talk: [], exchanges: [] };
    pending = [];
  };
  for (const [index, given] of messages.entries()) {
    const message = isFields(given) ? given : {};
    const role = roleOf(message);
    if (role === 'system' || role === 'developer') continue;
    const results = resultsIn(message);
    if (results === 0 && open === 0 && (role === 'user' || role === 'human')) {
      endTurn();
      turn.talk.push(index);
      continue;
    }
    pending.push(index);
    open = Math.max(0, open + callsIn(message) - results);
    if (results > 0 && open === 0) {
      turn.exchanges.push(pending);
      pending = [];
    }
  }
  endTurn();
  return turns;
}

/**
 * The least important first: the tool exchanges of earlier turns, then those turns, then all but the latest exchange
 * of the last turn. Within each, the oldest goes first.
 */
export function droppablePieces(messages: readonly unknown[]): Piece[] {
  const earlier = turnsOf(messages);
  const last = earlier.pop()!;
  return [
    ...earlier.flatMap((turn) => turn.exchanges),
    ...earlier.map((turn) => turn.talk),
    ...last.exchanges.slice(0, -1),
  ];
}
