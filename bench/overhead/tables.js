import { ROWS } from './cases.js';
import { CONTENDERS } from './contenders.js';

function quartiles(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return [0.25, 0.5, 0.75].map((share) => {
    const position = share * (sorted.length - 1);
    const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
    return below + (above - below) * (position % 1);
  });
}

const number = (value) =>
  value.toLocaleString('en-US', { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0, signDisplay: 'negative' });
const cell = ([low, median, high]) =>
  Number.isFinite(median) ? `${number(median)} (${number(low)}..${number(high)})` : 'none';
const markdown = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

/** Bare's own figure or, for the others, what they added to bare's in the same round. */
function summary(rounds, contender, { name, figure }) {
  const read = (round, who) => round[who][name]?.[figure] ?? NaN;
  const values = rounds.map((round) => read(round, contender) - (contender === 'bare' ? 0 : read(round, 'bare')));
  return quartiles(values.filter(Number.isFinite));
}

function targetRow(rounds, row, peers) {
  const median = (contender) => summary(rounds, contender, row)[1];
  const [ours, bound] = [
    median('ratewatch'),
    row.target.bound(Object.fromEntries(peers.map((peer) => [peer, median(peer)]))),
  ];
  if (!Number.isFinite(ours + bound)) return [];
  return [[row.title, number(ours), `${number(bound)} (${row.target.text})`, ours <= bound ? 'met' : '**missed**']];
}

/** `rounds[index][contender][case]` holds the figures. */
export function tables(rounds, contenders, cases) {
  const rows = ROWS.filter(({ name }) => cases.includes(name));
  const head = ['Added', ...contenders.map((name) => (name === 'bare' ? 'Bare, absolute' : CONTENDERS[name].title))];
  const figures = markdown(
    head,
    rows.map((row) => [row.title, ...contenders.map((name) => cell(summary(rounds, name, row)))]),
  );
  if (!contenders.includes('ratewatch')) return figures;

  const peers = contenders.filter((name) => CONTENDERS[name].library);
  const targets = rows.filter((row) => row.target).flatMap((row) => targetRow(rounds, row, peers));
  return targets.length > 0
    ? `${figures}\n\n${markdown(['Target', 'ratewatch', 'At most', 'Result'], targets)}`
    : figures;
}
