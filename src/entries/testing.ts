export type { Totals } from '../simulator/books.js';
export type { LimitRule, Match, Reply, ReplyPicker, SimulatorOptions } from '../simulator/options.js';
export { startSimulator, type HeldResponse, type Simulator } from '../simulator/simulator.js';
export type { ProviderName, SimulatedRequest, TokenUsage } from '../simulator/types.js';
