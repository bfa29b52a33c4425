import { type ModulePatch, prototypeWith } from '../../modules/module-patch.js';
import { patchAgent } from './agents.js';
import { patchEngine } from './workflows.js';

/** The classes live in files whose names change with each release, so we take them from the entry points. */
function entryPatch<Prototype extends object>(
  entry: string,
  className: string,
  methods: (keyof Prototype)[],
  patchClass: (prototype: Prototype) => void,
): ModulePatch {
  return {
    name: '@mastra/core',
    file: new RegExp(`^@mastra/core/dist/${entry}/index\\.c?js$`),
    bindings: [className, 'exports'],
    apply(bindings) {
      const exported = bindings[className] ?? (bindings.exports as Record<string, unknown> | undefined)?.[className];
      const prototype = prototypeWith<Prototype>(exported, ...methods);
      if (prototype) patchClass(prototype);
      return !!prototype;
    },
  };
}

export const MASTRA_PATCHES = [
  entryPatch('agent', 'Agent', ['generate', 'resumeGenerate', 'stream', 'resumeStream', 'convertTools'], patchAgent),
  entryPatch(
    'workflows',
    'DefaultExecutionEngine',
    ['execute', 'executeStepWithRetry', 'executeSleepDuration', 'executeSleepUntilDate'],
    patchEngine,
  ),
];
