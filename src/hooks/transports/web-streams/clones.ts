// From Node 26, `Response.clone()` tees a body by private means.
import { patch, type Undo } from '../../patch.js';
import { observeBranches } from './branches.js';
import { Observed, type Stream } from './observers.js';

export function patchClone(prototype: Response): Undo {
  return patch(
    prototype,
    'clone',
    (original) =>
      function (this: Response) {
        const observer = Observed.get(this.body);
        const clone = original.call(this);
        if (observer && !Observed.get(clone.body)) observeBranches([this.body, clone.body] as Stream[], observer);
        return clone;
      },
  );
}
