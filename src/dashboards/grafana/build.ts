// The Foundation SDK is a dev dependency, so this file runs only in the repository and is left out of the package.
// The package ships what it builds, and marks.ts puts a user's thresholds into that.
import * as bargauge from '@grafana/grafana-foundation-sdk/bargauge';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';
import type { Panel, Plot } from '../panels/panel.js';
import { DESCRIPTION, SECTIONS, TITLE } from '../panels/sections.js';
import { FILTERS, prometheusLabel, prometheusSelector, select } from '../series.js';

const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };
const UNITS = { count: 'short', share: 'percentunit', seconds: 's' };
const GRID_WIDTH = 24;

const lastValue = () => new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']);
const colors = (mode: dashboard.FieldColorModeId) => new dashboard.FieldColorBuilder().mode(mode);

function graphOf({ view, marks, days, unit }: Panel) {
  const graph = new timeseries.PanelBuilder()
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    )
    .colorScheme(colors(dashboard.FieldColorModeId.PaletteClassic));
  if (marks)
    graph.thresholdsStyle(new common.GraphThresholdsStyleConfigBuilder().mode(common.GraphThresholdsStyleMode.Dashed));
  // Keeps the lines of a limit in view while the load is low.
  if (unit === 'share' && marks?.includes('limitWarning')) graph.axisSoftMax(1);
  if (days) graph.timeFrom(`${days}d`).interval('1h');
  if (view === 'lines') return graph;
  return graph
    .interval('1m')
    .drawStyle(common.GraphDrawStyle.Bars)
    .fillOpacity(80)
    .stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal));
}

function viewOf(panel: Panel) {
  const byThreshold = colors(dashboard.FieldColorModeId.Thresholds);
  if (panel.view === 'number') {
    return new stat.PanelBuilder()
      .reduceOptions(lastValue())
      .graphMode(common.BigValueGraphMode.None)
      .colorScheme(byThreshold);
  }
  if (panel.view !== 'ranking') return graphOf(panel);
  const labels = panel.plots.flatMap(({ by }) => by.map(prometheusLabel));
  const ranking = new bargauge.PanelBuilder()
    .reduceOptions(lastValue())
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic)
    // Without this, a lone bar has no name.
    .displayName(labels.map((label) => `\${__field.labels.${label}}`).join(' '))
    .colorScheme(byThreshold);
  return panel.unit === 'share' ? ranking.max(1) : ranking;
}

function targetOf({ view, title }: Panel, { promql, by, note }: Plot, index: number) {
  const names = [...by.map((label) => `{{${prometheusLabel(label)}}}`), ...(note ? [note] : [])];
  const target = new prometheus.DataqueryBuilder()
    .refId(String.fromCharCode(65 + index))
    .datasource(DATASOURCE)
    .editorMode(prometheus.QueryEditorMode.Code)
    .expr(view === 'ranking' ? `sort_desc(${promql})` : promql)
    .legendFormat(names.join(' ') || title);
  return view === 'number' || view === 'ranking' ? target.instant() : target.range();
}

function filterOf(name: (typeof FILTERS)[number]) {
  return (
    new dashboard.QueryVariableBuilder(name)
      .label(name.charAt(0).toUpperCase() + name.slice(1))
      .datasource(DATASOURCE)
      .query(`label_values(${prometheusSelector(select('attempts'))}, ${prometheusLabel(name)})`)
      .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
      .sort(dashboard.VariableSort.AlphabeticalAsc)
      .multi(true)
      .includeAll(true)
      // This also matches series without the label, such as calls outside any agent.
      .allValue('.*')
      .current({ text: 'All', value: '$__all' })
  );
}

export function buildGrafanaDashboard(): dashboard.Dashboard {
  const builder = new dashboard.DashboardBuilder(TITLE)
    .uid('ratewatch')
    .description(DESCRIPTION)
    .tags(['ratewatch', 'llm'])
    .time({ from: 'now-1h', to: 'now' })
    .refresh('1m')
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .withVariable(new dashboard.DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'));
  for (const name of FILTERS) builder.withVariable(filterOf(name));

  let id = 0;
  for (const { title, collapsed, panels } of SECTIONS) {
    const row = new dashboard.RowBuilder(title).id(++id);
    const built = panels.map((panel) =>
      viewOf(panel)
        .id(++id)
        .title(panel.title)
        .description(panel.description)
        .datasource(DATASOURCE)
        .unit(UNITS[panel.unit])
        .min(0)
        .span(GRID_WIDTH / (panel.view === 'number' ? 6 : 3))
        .height(panel.view === 'number' ? 4 : 8)
        .targets(panel.plots.map((plot, index) => targetOf(panel, plot, index))),
    );
    if (collapsed) {
      for (const panel of built) row.withPanel(panel);
      builder.withRow(row.collapsed(true));
    } else {
      builder.withRow(row);
      for (const panel of built) builder.withPanel(panel);
    }
  }
  return builder.build();
}
