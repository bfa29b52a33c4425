#!/usr/bin/env node
import { checkNode } from './checks/node.js';
import { EXIT } from './exit.js';

const node = checkNode();
if (node.status === 'failed') {
  process.stderr.write(`ratewatch: ${node.subject} ${node.text} ${node.fix}\n`);
  process.exitCode = EXIT.cannotRun;
} else {
  await import('./program.js');
}
