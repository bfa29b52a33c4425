import { type Command, Option } from 'commander';
import type { PlanOptions } from '../report/plan/plan.js';
import type { Offer } from '../report/plan/reserved.js';
import { examples } from './help.js';
import { amount, positiveAmount, priceOption, type ReportFlags } from './options.js';
import { jsonText } from './output.js';
import { withProgress } from './progress.js';

interface Flags extends Pick<PlanOptions, 'growth' | 'pool' | 'rpm' | 'tpm' | 'refill'>, Pick<ReportFlags, 'price'> {
  reservedPrice?: number;
  reservedTpm?: number;
  outageCost?: number;
  json?: boolean;
}

function offerOf({ reservedPrice: price, reservedTpm: tpm, outageCost }: Flags): Offer | undefined {
  if (price !== undefined && outageCost !== undefined) return { price, tpm, outageCost };
  if ((price ?? tpm ?? outageCost) === undefined) return undefined;
  throw new Error('to judge reserved capacity, give both --reserved-price and --outage-cost (which may be 0).');
}

async function plan(logs: string[], flags: Flags): Promise<void> {
  if (flags.refill && !flags.tpm && !flags.rpm) throw new Error('--refill is for a replay: give --tpm or --rpm too.');
  const options = { ...flags, offer: offerOf(flags), prices: flags.price };
  const { makePlan } = await import('../report/plan/plan.js');
  const { planText } = await import('../report/views/plan-text.js');
  const { Screen } = await import('../report/views/screen.js');
  const result = await withProgress('Reading', (onProgress) => makePlan(logs, { ...options, onProgress }));
  process.stdout.write(flags.json ? jsonText(result) : planText(result, new Screen(process.stdout)));
}

export function addPlanCommand(program: Command): void {
  const refill = new Option('--refill <how>', "how those limits come back (default: as the pool's provider does it)");
  program
    .command('plan')
    .description('say what limits the recorded demand needs, and replay it against others')
    .argument('<logs...>', 'files written through RATEWATCH_LOG, plain or .gz, in any order')
    .option('--growth <times>', 'multiply the demand', positiveAmount, 1)
    .option('--pool <text>', 'only the pools of this model, or else those whose name holds this')
    .option('--tpm <tokens>', 'replay against this limit of tokens per minute', positiveAmount)
    .option('--rpm <requests>', 'replay against this limit of requests per minute', positiveAmount)
    .addOption(refill.choices(['continuous', 'window']))
    .option('--reserved-price <dollars>', 'the monthly price of provisioned capacity', amount)
    .option('--reserved-tpm <tokens>', 'the tokens per minute that it buys (default: enough)', positiveAmount)
    .option('--outage-cost <dollars>', 'what an hour of outage costs you', amount)
    .addOption(priceOption())
    .option('--json', 'print JSON, for scripts')
    .addHelpText(
      'after',
      examples(
        'ratewatch plan calls.jsonl --growth 3',
        'ratewatch plan calls.jsonl --pool gpt-5 --tpm 450k --rpm 500',
        'ratewatch plan calls.jsonl --reserved-price 12000 --reserved-tpm 1M --outage-cost 2500',
      ),
    )
    .action(plan);
}
