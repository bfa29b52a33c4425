import type * as Yaml from 'yaml';
import { requireLazily } from '../platform/require.js';
import { checkContent, isDigitGroup } from './content.js';
import type { CheckedSettings } from './problems.js';

const MAX_FILE_BYTES = 1024 * 1024;

/** Throws an error that says what is wrong. */
function parseYaml(text: string): unknown {
  const yaml = requireLazily<typeof Yaml>('yaml');
  const lineCounter = new yaml.LineCounter();
  const document = yaml.parseDocument(text, {
    lineCounter,
    // Pretty errors quote the line, which may hold the store's password.
    prettyErrors: false,
    merge: true,
    // Values stay text. As numbers, a limit of 30.000 would be 30, and an AWS account would lose its leading zero.
    schema: 'failsafe',
    customTags: ['null'],
    // The groups of 1,000,000 get a clearer message later.
    uniqueKeys: (a, b) => String(a) === String(b) && !isDigitGroup(a),
  });
  const [error] = document.errors;
  if (error) throw new Error(`line ${lineCounter.linePos(error.pos[0]).line}: ${error.message}`);
  return document.toJS();
}

export function readSettingsFile(path: string): CheckedSettings {
  const unusable = (reason: string) => ({ values: {}, problems: [{ key: '', message: `${path}: ${reason}` }] });
  const fs = process.getBuiltinModule('node:fs');
  let text: string;
  try {
    if (fs.statSync(path).size > MAX_FILE_BYTES) return unusable('a settings file may be 1 MB at most');
    text = fs.readFileSync(path, 'utf8');
  } catch (error) {
    return unusable(`cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
  if (text.includes('\0')) return unusable('expected UTF-8 text; save it in that encoding');

  let content: unknown;
  try {
    content = parseYaml(text) ?? {};
  } catch (error) {
    const { message } = error as Error;
    const hint = /alias/i.test(message) ? '. A pattern that starts with * needs quotes' : '';
    return unusable(`not valid YAML: ${message}${hint}`);
  }
  if (typeof content !== 'object' || Array.isArray(content))
    return unusable('expected keys and values, such as "protect: true"');
  return checkContent(path, content as Record<string, unknown>);
}
