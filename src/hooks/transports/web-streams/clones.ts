// From Node 26, `Response.clone()` tees a body by private means.
import { patch, type Undo } from '../../patch.js';
import { observeBranches } from './branches.js';
import { Observed, type Stream } from './observers.js';

const undos = new Map<object, Undo>();

function observedClone(original: Response['clone']): Response['clone'] {
  return function (this: Response) {
    const observer = Observed.get(this.body);
    const clone = original.call(this);
    if (observer && !Observed.get(this.body)) observeBranches([this.body, clone.body] as Stream[], observer);
    return clone;
  };
}

/** Goes by the response's own class, since an app may have replaced the global one, or use another `fetch`. */
export function observeClones(response: object): void {
  const prototype = Object.getPrototypeOf(response) as Response | null;
  if (!prototype || undos.has(prototype)) return;
  if (Object.hasOwn(prototype, 'clone')) undos.set(prototype, patch(prototype, 'clone', observedClone));
  else observeClones(prototype);
}

export function unpatchClones(): void {
  for (const undo of undos.values()) undo();
  undos.clear();
}
