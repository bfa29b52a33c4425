import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { StoreError } from '../store/errors.js';
import { currentStore, requireLastingStore } from '../store/open.js';
import { persevere } from '../store/persevere.js';
import type { Hold } from '../store/store.js';
import { decode } from '../store/values.js';
import { attempt } from './attempt.js';
import type { Definition } from './durable.js';
import { InputMismatchError, RunHeldError } from './errors.js';
import { watchQueues } from './queue-metrics.js';

// Nothing has been spent yet and the caller still has the input, so a store that is away is reported soon.
const patiently = <T>(operation: () => Promise<T>) => persevere(2000, operation);

function newHold({ name, leaseMs }: Definition, id: string): Hold {
  return { name, id, token: randomUUID(), leaseMs };
}

/** Begins a run of the encoded input, resumes it, or gives the result that it already has. */
export async function startRun(definition: Definition, id: string | undefined, input: string): Promise<unknown> {
  const { name, scope } = definition;
  requireLastingStore();
  const { runs } = await patiently(() => currentStore());
  const hold = newHold(definition, id ?? randomUUID());
  watchQueues();

  for (;;) {
    const record = await patiently(() => runs.create(hold, input));
    if (record.token === hold.token) return attempt(definition, runs, record, { input, stages: new Map() }, scope);

    const values = await patiently(() => runs.values(hold));
    if (!values) {
      // It has just expired or been dropped.
      if (!(await patiently(() => runs.read(hold)))) continue;
      throw lostValues(name);
    }
    if (!isSameInput(values.input, input)) {
      throw new InputMismatchError(`That id belongs to a run of ${name} with another input. Use a new id.`);
    }
    if (values.result !== undefined) return decode(values.result);
    if (record.state === 'running') {
      throw new RunHeldError(
        `A run of ${name} with that id is under way. If its process has died, it is free once its lease runs out.`,
      );
    }
    const resumed = await resume(definition, hold, record.token, scope);
    if (resumed) return resumed.result;
  }
}

export async function resumeRun(definition: Definition, id: string, lastToken: string): Promise<boolean> {
  const scope = { ...definition.scope, priority: 'low' as const };
  return (await resume(definition, newHold(definition, id), lastToken, scope)) !== undefined;
}

async function resume(definition: Definition, hold: Hold, lastToken: string, scope: Definition['scope']) {
  const { runs } = await currentStore();
  const record = await patiently(() => runs.claim(hold, lastToken));
  if (!record) return undefined;
  // Read only now, when no earlier holder can add a stage.
  const values = await patiently(() => runs.values(hold));
  if (!values) throw lostValues(hold.name);
  return { result: await attempt(definition, runs, record, values, scope) };
}

function lostValues(name: string): StoreError {
  return new StoreError(`The store has lost the input of a run of ${name}. Redis needs maxmemory-policy noeviction.`);
}

function isSameInput(stored: string, given: string): boolean {
  return stored === given || isDeepStrictEqual(decode(stored), decode(given));
}
