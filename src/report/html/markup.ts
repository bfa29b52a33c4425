import { printable } from '../../platform/terminal.js';

/** Text that is known to be markup. Anything else that enters a template is escaped. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Part = Markup | string | number | false | undefined | Part[];

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join('');
  if (part === false || part === undefined) return '';
  if (typeof part === 'number') return String(Math.round(part * 100) / 100);
  return printable(part).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.map((text, index) => text.replace(/\n\s*/g, '\n') + render(parts[index])).join(''));
}
