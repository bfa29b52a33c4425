import type { ModulePatch } from '../../modules/module-patch.js';
import { classPatch } from '../class-patch.js';
import { patchAgent } from './agents.js';
import { patchEngine } from './workflows.js';

const PACKAGE = '@mastra/core';
const ENGINE = 'DefaultExecutionEngine';

/** The classes live in chunks whose names change with each release, so we take them from the entry points. */
const entry = (folder: string) => new RegExp(`^${PACKAGE}/dist/${folder}/index\\.c?js$`);

const agent = classPatch(
  PACKAGE,
  entry('agent'),
  'Agent',
  ['generate', 'resumeGenerate', 'stream', 'resumeStream', 'convertTools'],
  patchAgent,
);

const engine = classPatch(
  PACKAGE,
  entry('workflows'),
  ENGINE,
  ['execute', 'executeStepWithRetry', 'executeSleepDuration', 'executeSleepUntilDate'],
  patchEngine,
);

/** Agents run on the engine too, in apps that never load its entry point. So any chunk that has it will do. */
const engineInChunk: ModulePatch = {
  name: PACKAGE,
  file: /^@mastra\/core\/dist\/[^/]+\.c?js$/,
  searches: true,
  bindings: [ENGINE],
  apply: (bindings) => !bindings[ENGINE] || engine.apply(bindings),
};

export const MASTRA_PATCHES = [agent, engine, engineInChunk];
