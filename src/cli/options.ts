// Options that several commands share.
import { InvalidArgumentError, Option } from 'commander';
import { ANOMALY_SEVERITIES } from '../events/outcomes.js';
import type { OwnPrice } from '../report/prices.js';

const SEVERITIES = ['info', 'warning', 'error'];
const MULTIPLIERS: Record<string, number> = { '': 1, k: 1e3, m: 1e6 };

/** Takes 1500000, 1,500,000, 1500k and 1.5M. */
export function amount(text: string): number {
  const [, digits, suffix = ''] = /^\$?((?:\d+|[1-9]\d{0,2}(?:[,_]\d{3})+)(?:\.\d+)?)([km]?)$/i.exec(text.trim()) ?? [];
  const value = Number(digits?.replace(/[,_]/g, '')) * MULTIPLIERS[suffix.toLowerCase()]!;
  if (!(value <= 1e15)) throw new InvalidArgumentError('Expected a number, such as 2.5, 90000, 90k or 2M.');
  return value;
}

export function positiveAmount(text: string): number {
  const value = amount(text);
  if (value === 0) throw new InvalidArgumentError('Expected a number above 0.');
  return value;
}

function addPrice(text: string, prices: Map<string, OwnPrice> | undefined): Map<string, OwnPrice> {
  const [, model, list] = /^(.+)=([^=]+)$/.exec(text) ?? [];
  const [input, output, cacheRead, cacheWrite, extra] = list?.split(',').map(amount) ?? [];
  if (!model || input === undefined || output === undefined || extra !== undefined) {
    throw new InvalidArgumentError('Expected model=input,output[,cache read[,cache write]], such as gpt-5=1.25,10.');
  }
  return new Map(prices).set(model.trim().toLowerCase(), { input, output, cacheRead, cacheWrite });
}

export function priceOption(): Option {
  const help = 'your price for a model, in dollars per million tokens; repeat it for more';
  return new Option('--price <model=in,out>', help).argParser(addPrice);
}

function addGate(text: string, gate: string[] = []): string[] {
  const names = text.split(',').map((name) => name.trim().toLowerCase());
  const known = [...SEVERITIES, ...Object.keys(ANOMALY_SEVERITIES)];
  if (!names.every((name) => known.includes(name))) {
    throw new InvalidArgumentError(`Expected some of these, with commas between: ${known.join(', ')}.`);
  }
  // A severity stands for the worse ones too.
  const widened = names.flatMap((name) =>
    SEVERITIES.includes(name) ? SEVERITIES.slice(SEVERITIES.indexOf(name)) : name,
  );
  return [...gate, ...widened];
}

export function failOnOption(): Option {
  const help = 'exit with 1 if there are anomalies of these kinds, or of this severity or worse';
  return new Option('--fail-on <kinds|severity>', help).argParser(addGate);
}

export function htmlOption(): Option {
  return new Option('--html <file>', 'also write the report as one self-contained page');
}

/** What the three options above give. */
export interface ReportFlags {
  price?: Map<string, OwnPrice>;
  failOn?: string[];
  html?: string;
}
