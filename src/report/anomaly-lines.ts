import { REMEDIES } from '../detection/remedies.js';
import type { AnomalyEvent, Output } from '../events/events.js';
import { printable } from '../platform/terminal.js';
import { placeName } from './format.js';

const FOLD_MS = 60_000;
const MAX_SUBJECTS = 200;

interface Fold {
  printedAt: number;
  repeats: number;
  latest: AnomalyEvent;
}

function where({ place, call }: AnomalyEvent): string {
  const path = placeName(place);
  return [path, call && (path ? `(${call.model})` : call.model)].filter(Boolean).join(' ');
}

/** Prints errors and warnings as they happen. The same kind in the same place is printed once a minute, with a count. */
export function createAnomalyLines(print: (text: string) => void): Output {
  const folds = new Map<string, Fold>();

  function printLine(anomaly: AnomalyEvent, note: string): void {
    const { severity, kind, message } = anomaly;
    print(`${printable(`ratewatch ${severity} ${kind}${note}: ${where(anomaly)}: ${message}. ${REMEDIES[kind]}`)}\n`);
  }

  return {
    write(event) {
      if (event.type !== 'anomaly' || event.severity === 'info') return;
      const subject = `${event.severity} ${event.kind} ${where(event)}`;
      // Names without end would fold nothing, so past a bound they fold by kind alone.
      const key = folds.has(subject) || folds.size < MAX_SUBJECTS ? subject : event.kind;
      const fold = folds.get(key);
      if (fold && event.at - fold.printedAt < FOLD_MS)
        return void Object.assign(fold, { repeats: fold.repeats + 1, latest: event });
      printLine(event, fold?.repeats ? ` (${fold.repeats + 1} more)` : '');
      folds.set(key, { printedAt: event.at, repeats: 0, latest: event });
    },
    close() {
      for (const { latest, repeats } of folds.values()) if (repeats > 0) printLine(latest, ` (${repeats} more)`);
    },
  };
}
