import { type Command, InvalidArgumentError, Option } from 'commander';
import type { DeadLetterFilter } from '../durable/dead-letters.js';
import { examples } from './help.js';
import { positiveAmount } from './options.js';

export interface FilterFlags extends Omit<DeadLetterFilter, 'ids' | 'olderThanMs'> {
  olderThan?: number;
  json?: boolean;
}

export interface ReplayFlags extends FilterFlags {
  module: string[];
  watch?: boolean;
  concurrency: number;
  maxAttempts: number;
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

function age(text: string): number {
  const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?([smhd])$/i.exec(text.trim()) ?? [];
  if (!number) throw new InvalidArgumentError('Expected a time such as 90s, 30m, 12h or 7d.');
  return Number(number) * (UNIT_MS[unit.toLowerCase()] as number);
}

const lowerCase = (text: string) => text.toLowerCase();
const actions = () => import('./dlq-actions.js');

function subcommand(dlq: Command, name: string, description: string): Command {
  const store = new Option('--store <file|url>', 'the store, in place of RATEWATCH_STORE');
  return dlq
    .command(name)
    .description(description)
    .option('--name <name>', 'only those of this durable function')
    .addOption(store.argParser((location) => (process.env.RATEWATCH_STORE = location)))
    .option('--json', 'print JSON, for scripts');
}

function filtered(dlq: Command, name: string, description: string): Command {
  return subcommand(dlq, name, description)
    .argument('[ids...]', 'only the runs with these ids')
    .option('--stage <stage>', 'only those that failed in this stage')
    .option('--reason <reason>', 'only those that failed so, such as quota_exhausted, crashed or error', lowerCase)
    .option('--state <state>', 'only those that are waiting, replaying or parked', lowerCase)
    .option('--due', 'only those whose time to try again has come')
    .option('--older-than <age>', 'only those that first failed this long ago, such as 12h or 7d', age)
    .option('--limit <count>', 'only the oldest so many', positiveAmount);
}

export function addDlqCommand(program: Command): void {
  const dlq = program
    .command('dlq')
    .description('list, replay or drop the durable runs that failed')
    .addHelpText(
      'after',
      examples(
        'ratewatch dlq list --reason quota_exhausted',
        'ratewatch dlq show doc-17 --content',
        'ratewatch dlq replay --module ./jobs.js --watch',
        'ratewatch dlq drop --state parked --older-than 30d',
      ),
    );

  filtered(dlq, 'list', 'list dead letters, oldest first').action(async (ids, flags) =>
    (await actions()).list(ids, flags),
  );

  subcommand(dlq, 'show', 'show one dead letter')
    .argument('<id>', 'the id of its run')
    .option('--content', "also print its input, its stages' results and the error's message")
    .action(async (id, flags) => (await actions()).show(id, flags));

  filtered(dlq, 'replay', 'resume dead letters from their checkpoints, at low priority')
    .requiredOption(
      '--module <file>',
      'defines your durable functions; repeat it for more',
      (file, files?: string[]) => [...(files ?? []), file],
    )
    .option('--watch', 'keep going: replay each entry when it is due, and park those that keep failing')
    .option('--concurrency <runs>', 'runs at once', positiveAmount, 4)
    .option('--max-attempts <count>', 'with --watch, the failures that park an entry', positiveAmount, 5)
    .action(async (ids, flags) => (await actions()).replay(ids, flags));

  filtered(dlq, 'drop', 'delete dead letters for good, with their inputs')
    .option('--all', 'every one')
    .action(async (ids, flags) => (await actions()).drop(ids, flags));
}
