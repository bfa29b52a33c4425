interface Threshold {
  value: number;
  /** A share lies between 0 and 1. */
  unit: 'share' | 'count' | 'factor' | 'seconds';
  meaning: string;
}

/** Every number at which an alert fires or a panel draws its line. */
export const THRESHOLDS = {
  limitWarning: { value: 0.7, unit: 'share', meaning: 'Share of a per-minute limit that warns' },
  limitCritical: { value: 0.9, unit: 'share', meaning: 'Share of a per-minute limit that pages, unless it is paced' },
  dailyQuota: { value: 0.7, unit: 'share', meaning: 'Share of a daily quota that warns' },
  queueWaitSeconds: { value: 30, unit: 'seconds', meaning: 'The p95 wait for budget that pages' },
  retryDeviations: { value: 2, unit: 'factor', meaning: 'Standard deviations above the baseline that make a spike' },
  retryMinRise: { value: 0.05, unit: 'share', meaning: 'Least rise in the share of retries that makes a spike' },
  retryMinCount: { value: 10, unit: 'count', meaning: 'Fewest retries in 5 minutes that make a spike' },
  emptyShare: { value: 0.05, unit: 'share', meaning: 'Share of empty results that warns' },
  emptyFactor: { value: 2, unit: 'factor', meaning: 'Times its baseline that this share must also be' },
  emptyMinRuns: { value: 20, unit: 'count', meaning: 'Fewest runs in 15 minutes to judge that share by' },
  pipelineFactor: { value: 2, unit: 'factor', meaning: "Times its baseline that makes a pipeline's p95 slow" },
  pipelineMinRuns: { value: 20, unit: 'count', meaning: 'Fewest runs in 30 minutes to judge a p95 by' },
  failureShare: { value: 0.01, unit: 'share', meaning: 'Silent failures per call that page' },
  failureMinCount: { value: 5, unit: 'count', meaning: 'Fewest silent failures in 5 minutes that page' },
} satisfies Record<string, Threshold>;

export type ThresholdName = keyof typeof THRESHOLDS;
export type Thresholds = Record<ThresholdName, number>;

export const DEFAULT_THRESHOLDS = Object.fromEntries(
  Object.entries(THRESHOLDS).map(([name, { value }]) => [name, value]),
) as Thresholds;
