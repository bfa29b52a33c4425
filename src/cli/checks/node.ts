import type { Check } from './check.js';

/** Imports nothing, since the rest of the package may not even load on a release that fails this. */
export function checkNode(): Check {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  const subject = 'Node.js';
  // Node 21 and the first releases of 22 lack what 20.19 has.
  if ((major === 20 && minor >= 19) || (major === 22 && minor >= 3) || major > 22) {
    return { status: 'ok', subject, text: process.versions.node };
  }
  const fix = 'Install Node.js 20.19, 22.3 or later.';
  return { status: 'failed', subject, text: `${process.versions.node} is not supported.`, fix };
}
