import { OTHERS } from '../format.js';
import type { LogLine } from '../log/records.js';

const MAX_NAMES = 2000;

function createCap(): (name: string) => string {
  const known = new Set<string>();
  return (name) => {
    if (known.has(name)) return name;
    if (known.size >= MAX_NAMES) return OTHERS;
    known.add(name);
    return name;
  };
}

/** Bounds a tally's memory when names hold ids: past 2,000 agents, models, pools or pipelines, the rest share a name. */
export function createNameCaps(): (line: LogLine) => void {
  const [agent, model, pool, pipeline] = [createCap(), createCap(), createCap(), createCap()];
  return (line) => {
    if (line.type === 'attempt' || line.type === 'call') {
      line.agent &&= agent(line.agent);
      line.pool = pool(line.pool);
      if (line.type === 'attempt') line.model = model(line.model);
    } else if ((line.type === 'scope_start' || line.type === 'scope_end') && line.kind === 'pipeline') {
      line.name = pipeline(line.name);
    }
  };
}
