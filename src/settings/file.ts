import type * as Yaml from 'yaml';
import type { z as Zod } from 'zod';
import { requireLazily } from '../platform/require.js';
import type { Problem } from './problems.js';
import { fileSchema } from './schema.js';
import type { Settings } from './settings.js';

const MAX_FILE_BYTES = 1024 * 1024;

export interface FileSettings {
  values: Partial<Settings>;
  problems: Problem[];
}

/** Reads and checks a settings file. A wrong key, or a wrong entry of a list, costs only itself. */
export function readSettingsFile(path: string): FileSettings {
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

  const yaml = requireLazily<typeof Yaml>('yaml');
  const lineCounter = new yaml.LineCounter();
  // Pretty errors quote the line, which may hold the store's password.
  const document = yaml.parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const [error] = document.errors;
  if (error) return unusable(`not valid YAML at line ${lineCounter.linePos(error.pos[0]).line}: ${error.message}`);
  let content: unknown;
  try {
    content = document.toJS() ?? {};
  } catch (failure) {
    return unusable(`not valid YAML: ${(failure as Error).message}`);
  }
  if (typeof content !== 'object' || Array.isArray(content))
    return unusable('expected keys and values, such as "protect: true"');
  return check(path, content as Record<string, unknown>);
}

const plain = (key: string) => key.replace(/[-_]/g, '').toLowerCase();

function check(path: string, content: Record<string, unknown>): FileSettings {
  const schemas: Record<string, Zod.ZodType> = fileSchema(requireLazily<{ z: typeof Zod }>('zod').z);
  const values: Record<string, unknown> = {};
  const problems: Problem[] = [];
  const complain = (key: string, where: string, expected: string) =>
    problems.push({ key, message: `${path}: ${where}: ${expected}` });

  for (const [written, given] of Object.entries(content)) {
    const key = Object.keys(schemas).find((known) => plain(known) === plain(written));
    if (!key) complain(written || '""', written, `not a setting; expected one of ${Object.keys(schemas).join(', ')}`);
    else if (key in values) complain(key, written, `${key} is set twice`);
    if (!key || key in values || given === null) continue;

    const schema = schemas[key]!;
    const value = withKnownSpelling(given, schema);
    const { data, error } = schema.safeParse(value);
    for (const issue of error?.issues ?? []) {
      const where = issue.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`)).join('');
      complain(
        key,
        written + where,
        issue.code === 'unrecognized_keys' ? `not a setting: ${issue.keys.join(', ')}` : issue.message,
      );
    }
    const soundEntries = () =>
      (value as unknown[]).filter((_, index) => !error?.issues.some((issue) => issue.path[0] === index));
    const kept = error && Array.isArray(value) ? schema.safeParse(soundEntries()).data : data;
    if (kept !== undefined) values[key] = kept;
  }
  return { values, problems };
}

/** Respells keys such as `TPM` or `input_tpm` as the schema has them. */
function withKnownSpelling(value: unknown, schema: Zod.ZodType): unknown {
  const { element, shape, innerType, valueType } = schema.def as Partial<
    Record<'element' | 'innerType' | 'valueType', Zod.ZodType> & { shape: Record<string, Zod.ZodType> }
  >;
  if (innerType) return withKnownSpelling(value, innerType);
  if (Array.isArray(value)) return element ? value.map((item) => withKnownSpelling(item, element)) : value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([written, item]) => {
      const known = Object.keys(shape ?? {}).find((key) => plain(key) === plain(written));
      const itemSchema = known ? shape?.[known] : valueType;
      return [known && !(known in value) ? known : written, itemSchema ? withKnownSpelling(item, itemSchema) : item];
    }),
  );
}
