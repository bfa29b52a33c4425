import { createParser } from 'eventsource-parser';
import { valueEnd } from '../json/walk.js';
import type { Events, Framing } from './events.js';

const BLANK_LINE = /\n\r?\n|\r\r/g;
/** The parser builds an Error for each line that it does not know, which junk could make very slow. */
const OTHER_LINES = /^(?!data:|event:).+(?:\r\n?|\n)?/gm;
const BARE_JSON = /^\s*\{/;
const KEEP_ALIVE = /^(?:ping|keep-?alive|heartbeat)$/;
const MAY_BE_KEEP_ALIVE = /ping|alive|heartbeat|^data:\s*$/m;
/** Takes in an event's name, and the start of its data. */
const AROUND_DATA = 28;

let receiver: Events | undefined;
/** Shared by all streams: it is only ever fed whole events, so it holds nothing between them. */
const parser = createParser({
  onEvent({ event, data }) {
    if (event === 'error') receiver?.fail(data);
    else if (data && !(event && KEEP_ALIVE.test(event))) receiver?.read(data);
  },
});

function readBlock(block: string, events: Events): void {
  // Google writes an error into a running stream as it is, with no framing.
  if (BARE_JSON.test(block)) return events.read(block);
  receiver = events;
  parser.feed(`${block.replace(OTHER_LINES, '')}\n\n`);
  receiver = undefined;
}

/** A last event may lack its blank line. One that stops inside its JSON was cut, and is not the server's word. */
function readRest(rest: string, events: Events): void {
  const json = rest.indexOf('{');
  if (json === -1 ? rest.includes('[DONE]') : valueEnd(rest, json) !== -1) readBlock(rest, events);
}

function skipBlocks(blocks: string, events: Events): void {
  const line = blocks.lastIndexOf('\ndata:') + 1;
  if (!blocks.startsWith('data:', line)) return;
  // Whether there are model events among keep-alives takes a closer look.
  if (MAY_BE_KEEP_ALIVE.test(blocks.slice(Math.max(0, line - AROUND_DATA), line + AROUND_DATA))) {
    return readBlock(blocks, events);
  }
  const end = blocks.indexOf('\n', line);
  events.skip(blocks, blocks.slice(line + 'data:'.length, end === -1 ? undefined : end));
}

function blankLineFrom(text: string, from: number): RegExpExecArray | null {
  BLANK_LINE.lastIndex = from;
  return BLANK_LINE.exec(text);
}

/** The start of the event that `index` lies in, and not before `from`. */
function eventStart(text: string, separator: string, from: number, index: number): number {
  const found = index > from ? text.slice(from, index).lastIndexOf(separator) : -1;
  return found === -1 ? from : from + found + separator.length;
}

export const serverSentEvents: Framing = (text, events, last) => {
  let separator = blankLineFrom(text, 0)?.[0];
  let used = 0;
  while (separator && used < text.length && !events.isHopeless) {
    const notable = events.nextNotable(text, used);
    const start = eventStart(text, separator, used, notable === -1 ? text.length : notable);
    if (start > used) skipBlocks(text.slice(used, start), events);
    used = start;
    const blank = blankLineFrom(text, start);
    if (!blank) break;
    separator = blank[0];
    used = blank.index + separator.length;
    readBlock(text.slice(start, used), events);
  }
  if (last && used < text.length) readRest(text.slice(used), events);
  return used;
};
