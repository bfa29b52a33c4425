import { styleText } from 'node:util';
import CliTable from 'cli-table3';
import { printable } from '../../platform/terminal.js';
import type { Table } from './tables.js';

export type Style = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan';

const MAX_WIDTH = 110;
const MAX_CELL_LENGTH = 60;
const NO_BORDERS = Object.fromEntries(
  ['top', 'bottom', 'mid']
    .flatMap((line) => [line, `${line}-mid`, `${line}-left`, `${line}-right`])
    .concat('left', 'left-mid', 'right', 'right-mid', 'middle')
    .map((part) => [part, '']),
);

/** Lays out text for one stream. All that passes through it is made printable. */
export class Screen {
  readonly #coloured: boolean;
  readonly #width: number;

  constructor(stream: NodeJS.WriteStream) {
    // `hasColors` obeys NO_COLOR and TERM.
    this.#coloured = stream.isTTY && stream.hasColors();
    this.#width = stream.isTTY ? Math.min(stream.columns || MAX_WIDTH, MAX_WIDTH) : Infinity;
  }

  paint(style: Style | undefined, text: string): string {
    const safe = printable(text);
    return style && this.#coloured ? styleText(style, safe, { validateStream: false }) : safe;
  }

  /** Wraps only for a terminal, so that a pipe gets whole sentences. The first line is not indented. */
  wrap(text: string, indent: number, style?: Style): string {
    const lines: string[] = [];
    for (const word of text.split(' ')) {
      const last = lines.at(-1);
      if (last === undefined || indent + last.length + word.length >= this.#width) lines.push(word);
      else lines[lines.length - 1] = `${last} ${word}`;
    }
    return lines.map((line) => this.paint(style, line)).join(`\n${' '.repeat(indent)}`);
  }

  /** A line that starts with a label such as "error", and the advice that goes under it. */
  labelled(label: string, style: Style, text: string, advice?: string): string {
    const indent = 11;
    const line = `  ${this.paint(style, label.padEnd(indent - 2))}${this.wrap(text, indent)}`;
    return advice ? `${line}\n${' '.repeat(indent)}${this.wrap(advice, indent, 'dim')}` : line;
  }

  table({ title, heads, rows, note }: Table): string {
    const layout = new CliTable({
      chars: NO_BORDERS,
      colAligns: heads.map((head) => (head.startsWith('>') ? 'right' : 'left')),
      style: { head: [], border: [], 'padding-left': 2, 'padding-right': 0 },
    });
    const cell = (text: string) => (text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH - 1)}…` : text);
    layout.push(heads.map((head) => this.paint('dim', head.replace(/^>/, ''))));
    layout.push(...rows.map((row) => row.map((text) => printable(cell(text)))));
    const lines = [this.paint('bold', title), layout.toString().replace(/ +$/gm, '')];
    if (note) lines.push(`  ${this.wrap(note, 2, 'dim')}`);
    return lines.join('\n');
  }
}

/** Joins the blocks that are not empty, with a blank line between them. */
export function blocks(...parts: string[]): string {
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
