const UNITS = [
  { name: 'days', ms: 86_400_000, from: 2 },
  { name: 'h', ms: 3_600_000, from: 2 },
  { name: 'min', ms: 60_000, from: 2 },
  { name: 's', ms: 1000, from: 1 },
];

export function duration(ms: number): string {
  const unit = UNITS.find((unit) => ms >= unit.ms * unit.from);
  return unit ? `${Number((ms / unit.ms).toFixed(1))} ${unit.name}` : `${Math.round(ms)} ms`;
}
