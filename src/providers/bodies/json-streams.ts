import { valueEnd } from '../json/walk.js';
import type { Framing } from './events.js';

/** Objects one after another: as JSON lines, or as the items of one array. What lies between them does not matter. */
export const jsonObjects: Framing = (text, events) => {
  let used = 0;
  while (!events.isHopeless) {
    const start = text.indexOf('{', used);
    if (start === -1) return text.length;
    const end = valueEnd(text, start);
    if (end === -1) return start;
    events.offer(text.slice(start, end));
    used = end;
  }
  return used;
};
