import { entry, sum } from '../collections.js';
import { count, counted, moment, OTHERS, percent } from '../format.js';
import type { AnomalyMarks } from '../tally/anomalies.js';
import { fullness, type PoolDetail } from '../tally/pool.js';
import type { LimitUse } from '../types.js';
import { limitName } from '../views/tables.js';
import { amountTicks, compact, timeLabel, timeTicks } from './axes.js';
import { markup, type Markup } from './markup.js';
import { countBySlot, stackedUse, type Timeline } from './timeline.js';

export interface ChartContext {
  from: number;
  to: number;
  /** The agents that have a colour of their own, the same in every chart. */
  agents: string[];
  marks: AnomalyMarks[];
}

const [WIDTH, LEFT, RIGHT] = [1000, 74, 984];
const [TOP, FLOOR, REFUSALS, ANOMALIES, HEIGHT] = [10, 190, 208, 228, 260];
const STEPS = 455;
const SLOTS = 91;

function timelineOf({ from, to }: ChartContext, steps: number): Timeline {
  return { from, stepMs: (to - from) / steps, steps };
}

const slotX = (slot: number) => LEFT + ((slot + 0.5) * (RIGHT - LEFT)) / SLOTS;
const slotTime = (slot: number, { from, stepMs }: Timeline) => moment(from + slot * stepMs);

/** The upper bands are drawn first, each down to the floor, which leaves no seams between them. */
function areas(stack: number[][], y: (amount: number) => number, names: string[], shown: number[]): Markup[] {
  const width = (RIGHT - LEFT) / STEPS;
  return shown.toReversed().map((band) => {
    const tops = stack.map((held) => y(sum(held.slice(0, band + 1), (amount) => amount)).toFixed(1));
    const edge = tops.map((top, step) => (top === tops[step - 1] ? '' : `H${LEFT + step * width}V${top}`)).join('');
    const colour = names[band] === OTHERS ? 'rest' : band;
    return markup`<path class="band-${colour}" d="M${LEFT} ${FLOOR}${edge}H${RIGHT}V${FLOOR}Z"><title>${names[band]}</title></path>`;
  });
}

function refusalMarks(limitedAt: Float64Array, slots: Timeline): Markup[] {
  const counts = countBySlot(limitedAt, slots);
  const most = Math.max(...counts.values());
  return [...counts].map(([slot, times]) => {
    const height = 5 + (9 * times) / most;
    return markup`<rect class="refusal" x="${slotX(slot) - 3}" y="${REFUSALS + 7 - height}" width="6" height="${height}" rx="1">
      <title>${slotTime(slot, slots)}: ${counted(times, 'request')} refused or overloaded</title></rect>`;
  });
}

function anomalyMarks(marks: AnomalyMarks[], slots: Timeline): Markup[] {
  const found = new Map<number, { texts: string[]; severity: string }>();
  for (const { kind, severity, at } of marks) {
    for (const [slot, times] of countBySlot(at.values(), slots)) {
      const here = entry(found, slot, () => ({ texts: [], severity }));
      here.texts.push(`${count(times)} ${kind}`);
      if (severity === 'error') here.severity = severity;
    }
  }
  return [...found].map(
    ([
      slot,
      { texts, severity },
    ]) => markup`<path class="mark ${severity}" d="M${slotX(slot)} ${ANOMALIES - 5}l5 5-5 5-5-5z">
      <title>${slotTime(slot, slots)}: ${texts.slice(0, 14).join(', ')}</title></path>`,
  );
}

function axes({ from, to }: ChartContext, max: number, y: (amount: number) => number): Markup {
  const amounts = amountTicks(max).map(
    (amount) => markup`<path class="grid" d="M${LEFT} ${y(amount)}H${RIGHT}"/>
      <text class="end" x="${LEFT - 8}" y="${y(amount) + 4}">${compact(amount)}</text>`,
  );
  const times = timeTicks(from, to).map((at) => {
    const x = LEFT + ((at - from) / (to - from)) * (RIGHT - LEFT);
    return markup`<path class="grid" d="M${x} ${FLOOR}V${ANOMALIES + 10}"/>
      <text class="middle" x="${Math.min(x, WIDTH - 36)}" y="${HEIGHT - 6}">${timeLabel(at, to - from)}</text>`;
  });
  return markup`${amounts}${times}
    <text class="end" x="${LEFT - 8}" y="${REFUSALS + 5}">429s</text>
    <text class="end" x="${LEFT - 8}" y="${ANOMALIES + 4}">anomalies</text>`;
}

/** The use of one limit over time, stacked by agent, with refusals and anomalies beneath. */
export function limitChart(
  name: string,
  { report, uses, limitedAt }: PoolDetail,
  use: LimitUse,
  context: ChartContext,
): Markup {
  const names = [...context.agents, OTHERS];
  const ofAgent = uses.agents.map((agent) => (names.includes(agent) ? names.indexOf(agent) : names.length - 1));
  const stack = stackedUse(uses, use, timelineOf(context, STEPS), { count: names.length, ofAgent });
  const shown = [...names.keys()].filter((band) => stack.some((held) => held[band]! > 0));
  const max = Math.max(use.peak, use.limit ?? 0, 1) * 1.1;
  const y = (amount: number) => FLOOR - (amount / max) * (FLOOR - TOP);
  const slots = timelineOf(context, SLOTS);
  const marks = context.marks.filter(({ pool = report.pool }) => pool === report.pool);

  const peak = use.limit ? `${percent(fullness(use))} of the limit` : 'limit unknown';
  const summary = `${limitName(use)}, peak ${count(use.peak)} (${peak})`;
  const legend = shown.map(
    (band) => markup`<li><i class="band-${names[band] === OTHERS ? 'rest' : band}"></i>${names[band]}</li>`,
  );
  const limitLine =
    use.limit !== undefined &&
    markup`<path class="limit" d="M${LEFT} ${y(use.limit)}H${RIGHT}"/>
      <text class="limit-label" x="${LEFT + 6}" y="${y(use.limit) - 6}">limit ${count(use.limit)}</text>`;
  return markup`<figure>
    <figcaption><span><b title="${report.pool}">${name}</b> ${summary}</span><ul class="legend">${legend}</ul></figcaption>
    <div class="scroll"><svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${name}: ${summary}">
      ${axes(context, max, y)}${areas(stack, y, names, shown)}${limitLine}
      ${refusalMarks(limitedAt, slots)}${anomalyMarks(marks, slots)}
    </svg></div>
  </figure>`;
}
