import { calcPrice, type ModelPrice, type PriceOptions } from '@pydantic/genai-prices';

/** Dollars for a million tokens. Cached input costs the same as other input unless it is given. */
export interface OwnPrice {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** Summed over some requests. Input includes the cache counts. */
export interface TokenSums {
  requests: number;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** Pricing each request alone would take most of a report's time, so those at one rate are priced together. */
export interface Tariff {
  /** Equal for requests that are charged at the same rate. */
  bandOf(inputTokens: number, at: number): number;
  cost(band: number, sums: TokenSums): number;
}

// Prices that vary with the date or the time of day change on the half hour.
const SLOT_MS = 1_800_000;

/** The GenAI conventions' names for providers that the price list knows by another. */
const PROVIDER_IDS: Record<string, string> = { 'gcp.gen_ai': 'google', x_ai: 'x-ai' };

function ownTariff(price: OwnPrice): Tariff {
  const { cacheRead = price.input, cacheWrite = price.input } = price;
  return {
    bandOf: () => 0,
    cost: (_, sums) => {
      const input = (sums.input - sums.cacheRead - sums.cacheWrite) * price.input;
      return (input + sums.cacheRead * cacheRead + sums.cacheWrite * cacheWrite + sums.output * price.output) / 1e6;
    },
  };
}

function tierStarts(prices: ModelPrice[]): number[] {
  const rates = prices.flatMap((price) => Object.values(price));
  return [...new Set(rates.flatMap((rate) => (typeof rate === 'object' ? rate.tiers.map((tier) => tier.start) : [])))];
}

function listTariff(model: string, options: PriceOptions): Tariff | undefined {
  const prices = calcPrice({}, model, options)?.model.prices;
  if (!prices) return undefined;
  const timed = Array.isArray(prices);
  const starts = tierStarts(timed ? prices.map((period) => period.prices) : [prices]);
  const tiers = starts.length + 1;
  return {
    bandOf(inputTokens, at) {
      let band = timed ? Math.floor(at / SLOT_MS) * tiers : 0;
      for (const start of starts) if (inputTokens > start) band++;
      return band;
    },
    // Within a band the price is linear, so the mean request stands for them all.
    cost(band, { requests, input, output, cacheRead, cacheWrite }) {
      const mean = {
        input_tokens: input / requests,
        output_tokens: output / requests,
        cache_read_tokens: cacheRead / requests,
        cache_write_tokens: cacheWrite / requests,
      };
      const timestamp = new Date(Math.floor(band / tiers) * SLOT_MS);
      return calcPrice(mean, model, { ...options, timestamp })!.total_price * requests;
    },
  };
}

/** The user's own price, else the provider's list price, else (as behind a gateway) that of the model's maker. */
export function tariffFor(provider: string, model: string, own: ReadonlyMap<string, OwnPrice>): Tariff | undefined {
  const price = own.get(model.toLowerCase());
  if (price) return ownTariff(price);
  const providerId = Object.hasOwn(PROVIDER_IDS, provider) ? PROVIDER_IDS[provider] : provider;
  return listTariff(model, { providerId }) ?? listTariff(model, {});
}
