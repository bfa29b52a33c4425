/** Blues, greens and violets, since red and amber are kept for what went wrong. */
const BANDS = [
  ['#3f72d8', '#5b8def'],
  ['#2bb3a3', '#35c2b1'],
  ['#9a6fdc', '#ab87e8'],
  ['#8fc1f2', '#a5cdf5'],
  ['#86b84a', '#94c65a'],
  ['#d887bd', '#df9ac8'],
];
export const AGENT_COLOURS = BANDS.length;

const bandRules = BANDS.map(([light, dark], band) => `.band-${band} { --colour: light-dark(${light}, ${dark}); }`);

export const STYLES = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f7f9, #0f1218);
  --card: light-dark(#ffffff, #181c25);
  --line: light-dark(#e3e6ec, #2a303c);
  --text: light-dark(#1a2030, #e5e8ee);
  --soft: light-dark(#5c667a, #99a3b5);
  --red: light-dark(#c92a3a, #ff7580);
  --amber: light-dark(#e8960c, #f2b13f);
}
* { box-sizing: border-box; margin: 0; print-color-adjust: exact; }
body { background: var(--page); color: var(--text); font: 14px/1.5 system-ui, -apple-system, 'Segoe UI', sans-serif; }
main { max-width: 1080px; margin: auto; padding: 32px 24px; overflow-wrap: anywhere; }
header { display: flex; flex-wrap: wrap; gap: 0 16px; align-items: baseline; justify-content: space-between; }
header p, .note, dt, .detail, th { color: var(--soft); }
h1 { font-size: 24px; letter-spacing: -0.02em; }
h2 { font-size: 16px; margin: 28px 0 10px; break-after: avoid; }
code, .tags .tag { font-family: ui-monospace, Menlo, Consolas, monospace; }
code { font-size: 0.92em; }
.note, .detail, dt { font-size: 13px; }
section > .note, figure > .note { margin-top: 8px; }
footer { margin-top: 32px; }
.card, figure, .tiles > div { background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
.scroll { overflow-x: auto; }

.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(160px, 1fr)); gap: 12px; margin-top: 18px; }
.tiles > div { padding: 12px 16px; }
.tiles dd:first-of-type { font-size: 26px; font-weight: 650; line-height: 1.3; letter-spacing: -0.02em; }

.findings { list-style: none; padding: 0 16px; }
.findings li { display: grid; grid-template-columns: 68px 1fr; gap: 12px; align-items: baseline; padding: 10px 0; }
.findings li + li, tbody tr { border-top: 1px solid var(--line); }
.error { --colour: var(--red); }
.warning { --colour: light-dark(#a35c00, #f2b13f); }
.info { --colour: var(--soft); }
.tag {
  color: var(--colour); background: color-mix(in srgb, var(--colour) 12%, transparent);
  padding: 1px 6px; border-radius: 4px; font-size: 12px; font-weight: 600; text-align: center; white-space: nowrap;
}

figure { padding: 14px 16px 12px; break-inside: avoid; }
figure + figure { margin-top: 12px; }
figcaption { display: flex; flex-wrap: wrap; gap: 2px 24px; justify-content: space-between; margin-bottom: 8px; }
figcaption span { color: var(--soft); }
figcaption b { color: var(--text); margin-right: 6px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; padding: 0; list-style: none; font-size: 13px; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px; }
i { background: var(--colour); }

svg { display: block; width: 100%; min-width: 720px; fill: var(--colour); }
svg path, svg rect { fill: var(--colour); }
svg text { fill: var(--soft); font-size: 12px; }
svg .end { text-anchor: end; }
svg .middle { text-anchor: middle; }
svg .grid { stroke: var(--line); }
svg .limit { stroke: var(--text); stroke-width: 1.5; stroke-dasharray: 6 4; }
svg .limit-label { fill: var(--text); font-weight: 600; stroke: var(--card); stroke-width: 3; paint-order: stroke; }
svg .mark.warning { fill: var(--card); stroke: var(--colour); stroke-width: 1.5; }
${bandRules.join('\n')}
.band-rest, .scope { --colour: light-dark(#aab2c0, #596376); }
.refusal, .limited { --colour: var(--amber); }
.failed { --colour: var(--red); }
.answered { --colour: light-dark(${BANDS[0]!.join(', ')}); }
.waiting { --colour: light-dark(#fbe6bf, #4d4029); }

.waterfall { min-width: 820px; font-size: 13px; }
.row { display: grid; grid-template-columns: 190px 1fr 64px 168px; gap: 10px; align-items: center; min-height: 22px; }
.row.call:hover, .row.group:hover { background: var(--page); }
.name { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.group .name { font-weight: 600; }
.call .name, .time, .tags, .ticks { color: var(--soft); }
.time { text-align: right; white-space: nowrap; }
.tags { display: flex; flex-wrap: wrap; gap: 2px; font-size: 12px; }
.tags .tag { font-size: 11px; }
.track, .ticks { position: relative; height: 22px; }
.track i { position: absolute; top: 5px; height: 12px; min-width: 4px; border-radius: 2px; }
.track .scope { top: 9px; height: 4px; }
.ticks span { position: absolute; padding-left: 4px; border-left: 1px solid var(--line); font-size: 12px; white-space: nowrap; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 7px 16px; text-align: left; overflow-wrap: normal; }
th { font-size: 12px; font-weight: 600; }
.number { text-align: right; white-space: nowrap; }
.number, .time { font-variant-numeric: tabular-nums; }
`;
