import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { runApp, scratchFolder } from '#support/run-app.js';
import { simulatorForTest } from '#support/simulator.js';

/** Releases to come, in which the classes that we patch have lost their methods. */
const RELEASES = {
  '@langchain/core': { 'utils/async_caller.js': 'AsyncCaller', 'runnables/base.js': 'Runnable' },
  '@langchain/langgraph': { 'pregel/index.js': 'Pregel', 'pregel/runner.js': 'PregelRunner' },
  '@openai/agents-core': { 'run.mjs': 'Runner' },
  ai: { 'index.js': 'ToolLoopAgent' },
  '@mastra/core': { 'agent/index.js': 'Agent', 'workflows/index.js': 'DefaultExecutionEngine' },
};

test('a hook that does not fit says so once, and calls are still watched', async () => {
  const cwd = scratchFolder();
  const imports = [];
  for (const [name, files] of Object.entries(RELEASES)) {
    for (const [file, className] of Object.entries(files)) {
      const path = join(cwd, 'node_modules', name, 'dist', file);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `export class ${className} {}`);
      imports.push(`import './node_modules/${name}/dist/${file}';`);
    }
    writeFileSync(join(cwd, 'node_modules', name, 'package.json'), '{"type":"module"}');
  }
  const simulator = await simulatorForTest();
  const source = `${imports.join('\n')}
    const body = JSON.stringify({ model: 'gpt-5', input: 'hello' });
    await (await fetch('${simulator.urls.openai}/responses', { method: 'POST', body })).text();`;

  const { code, stderr, calls } = await runApp({ source, cwd, env: { RATEWATCH_QUIET: '1' } });

  const named = stderr
    .trim()
    .split('\n')
    .map((line) => /does not fit this release of (\S+),/.exec(line)?.[1]);
  expect(named).toEqual(['@langchain/core', '@langchain/langgraph', '@openai/agents', 'ai', '@mastra/core']);
  expect(code).toBe(0);
  expect(calls.map((call) => call.outcome)).toEqual(['ok']);
});
