// What tracking knows that no output needs, but that detection does.
import type { CallEvent, CallInfo, ScopeInfo } from './events.js';
import type { Failure } from './outcomes.js';

export type Observation =
  /** The app has waited this long on a body with no model event. */
  | { type: 'stall'; at: number; call: CallInfo; pool: string; silentMs: number; hasOutput: boolean }
  /** Without `idleMs`, the event loop ran empty with the pipeline still open. */
  | { type: 'no_progress'; at: number; scope: ScopeInfo; idleMs?: number; cause?: Failure }
  | { type: 'unhandled_rejection'; at: number; call: CallEvent }
  /** A scope returned normally after these calls failed, and nothing made up for them. */
  | { type: 'returned_despite'; at: number; scope: ScopeInfo; calls: CallEvent[] }
  /** An agent returned an empty value after these calls failed, were cut or came back empty. */
  | { type: 'returned_empty'; at: number; scope: ScopeInfo; calls: CallEvent[] };
