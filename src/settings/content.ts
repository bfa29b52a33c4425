import type { z as Zod } from 'zod';
import { requireLazily } from '../platform/require.js';
import type { CheckedSettings, Problem } from './problems.js';
import { fileSchema } from './schema.js';

const plain = (key: string) => key.replace(/[-_]/g, '').toLowerCase();

/** In `{ tpm: 30,000 }`, YAML takes what follows the comma for another key. */
export const isDigitGroup = (key: unknown) => /^\d{3}$/.test(String(key));

function aboutUnknown(keys: string[]): string {
  if (keys.some(isDigitGroup)) return 'between braces a comma ends a number, so write 30,000 as 30_000';
  return `not a setting: ${keys.join(', ')}`;
}

/** Checks what a settings file holds. A wrong key, or a wrong entry of a list, costs only itself. */
export function checkContent(path: string, content: Record<string, unknown>): CheckedSettings {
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
      complain(key, written + where, issue.code === 'unrecognized_keys' ? aboutUnknown(issue.keys) : issue.message);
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
