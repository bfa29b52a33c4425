// For apps under test: lets them wait for something that ratewatch records, instead of sleeping.
const runtime = globalThis[Symbol.for('ratewatch.runtime')];
const seen = [];
const waiters = new Set();

runtime?.setOutput('watching', {
  write(event) {
    seen.push(event);
    for (const waiter of waiters) waiter(event);
  },
});

/** Resolves at the first event that passes `test`, past or future. It keeps the process alive meanwhile. */
export function recorded(test) {
  const past = seen.find(test);
  if (past) return Promise.resolve(past);
  const keepAlive = setInterval(() => {}, 1000);
  return new Promise((resolve) => {
    waiters.add(function waiter(event) {
      if (!test(event)) return;
      waiters.delete(waiter);
      clearInterval(keepAlive);
      resolve(event);
    });
  });
}

export const placeOf = (event) => event.place ?? event.call?.place ?? event.scope?.place ?? {};
