// Ends a run when the framework's promise or generator does.
import { type Run, safely } from './run.js';

/** How a run ends, where it is not simply by its value or its error. */
export interface Ending<T> {
  returned?(run: Run, value: T): void;
  threw?(run: Run, error: unknown): void;
}

export const endWithValue = safely(<T>(run: Run, value: T, { returned }: Ending<T>) => {
  if (!returned) return run.returned(value);
  try {
    returned(run, value);
  } catch (bug) {
    run.end('ok');
    throw bug;
  }
});

export const endWithError = safely(<T>(run: Run, error: unknown, { threw }: Ending<T>) =>
  threw ? threw(run, error) : run.threw(error),
);

/** Ends `run` when `work` settles. The app gets a promise that rethrows, so an unhandled rejection stays one. */
export async function follow<T>(run: Run, work: () => Promise<T>, ending: Ending<T> = {}): Promise<T> {
  let value: T;
  try {
    value = await work();
  } catch (error) {
    endWithError(run, error, ending);
    throw error;
  }
  endWithValue(run, value, ending);
  return value;
}

/** Does `work` within `run`, if there is one, and ends the run with it. */
export function within<T>(run: Run | undefined, work: () => Promise<T>, ending?: Ending<T>): Promise<T> {
  return run ? follow(run, () => run.enter(work), ending) : work();
}

type Advance<T> = (step: () => Promise<IteratorResult<T>>, leaving: boolean) => Promise<IteratorResult<T>>;

/** A generator runs in the context of whoever advances it, so `advance` gets to wrap each of its steps. */
export function aroundSteps<T>(generator: AsyncGenerator<T>, advance: Advance<T>): AsyncGenerator<T> {
  for (const name of ['next', 'return', 'throw'] as const) {
    const method = generator[name] as (value: unknown) => Promise<IteratorResult<T>>;
    const value = (argument: unknown) => advance(() => method.call(generator, argument), name === 'return');
    Object.defineProperty(generator, name, { value, configurable: true, writable: true });
  }
  return generator;
}
