import type { Family } from './families.js';
import { isFields, listOf, type Fields } from './shapes.js';

const MAX_SCHEMA_DEPTH = 32;

function comment({ description }: Fields): string {
  return typeof description === 'string' && description ? `// ${description}\n` : '';
}

function typeOf(schema: unknown, depth: number): string {
  if (!isFields(schema) || depth > MAX_SCHEMA_DEPTH) return 'any';
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return choices.map((choice) => typeOf(choice, depth + 1)).join(' | ');
  if (schema.type === 'array') return `${typeOf(schema.items, depth + 1)}[]`;
  if (!isFields(schema.properties)) return listOf(schema.type ?? 'any').join(' | ');
  const required = new Set(listOf(schema.required));
  const fields = Object.entries(schema.properties).map(([name, field]) => {
    return `${isFields(field) ? comment(field) : ''}${name}${required.has(name) ? '' : '?'}: ${typeOf(field, depth + 1)},\n`;
  });
  return `{\n${fields.join('')}}`;
}

/** The text of a tool as its model sees it, or nothing for a tool that the provider supplies. */
export function toolText(tool: Fields, style: Family['tools']): string | undefined {
  const parameters = tool.parameters ?? tool.input_schema ?? tool.inputSchema ?? tool.parametersJsonSchema;
  if (typeof tool.name !== 'string' || (!parameters && !tool.description)) return undefined;
  if (style === 'json') return JSON.stringify({ name: tool.name, description: tool.description, parameters });
  return `${comment(tool)}type ${tool.name} = (_: ${typeOf(parameters, 0)}) => any;\n\n`;
}

/** Every tool of a request, out of the wrapper that its format puts it in. */
export function toolsOf(request: Fields): Fields[] {
  const holders = [request, request.config, request.toolConfig].filter(isFields);
  return holders
    .flatMap((holder) => [...listOf(holder.tools), ...listOf(holder.functions)])
    .filter(isFields)
    .flatMap((tool) => listOf(tool.functionDeclarations ?? tool.function ?? tool.toolSpec ?? tool))
    .filter(isFields);
}

/** The schema that the answer must follow, which is part of the prompt too. */
export function outputSchemaOf(request: Fields): unknown {
  const { response_format, responseFormat, text, output_config, output_format, generationConfig, config } = request;
  return [response_format, responseFormat, text, output_config, output_format, generationConfig, config]
    .filter(isFields)
    .flatMap((holder) => [holder, holder.format, holder.json_schema, holder.jsonSchema].filter(isFields))
    .map((holder) => holder.schema ?? holder.schemaDefinition ?? holder.responseSchema ?? holder.responseJsonSchema)
    .find(isFields);
}
