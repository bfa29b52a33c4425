import { markValues, type Panel } from '../panels/panel.js';
import { DESCRIPTION, SECTIONS, TITLE } from '../panels/sections.js';
import { datadogTag, FILTERS } from '../series.js';
import type { Thresholds } from '../thresholds.js';

const METRIC_QUERY = /\w+:[\w.]+\{[^}]*\}(?: by \{[^}]*\})?(?:\.as_\w+\(\))?/g;
const UNITS = { share: 'fraction', seconds: 'second' };

/** A widget wants the metric queries apart from the arithmetic on them. */
function requestOf({ view, unit, plots, reduce = 'last' }: Panel) {
  const texts: string[] = [];
  const nameOf = (text: string) => `query${texts.indexOf(text) + 1 || texts.push(text)}`;
  const isScalar = view === 'number' || view === 'ranking';
  const expressions = plots.flatMap(({ datadog, note }) => [datadog].flat().map((text) => ({ text, note })));
  // A number or a list shows one formula.
  const formulas = expressions.slice(0, isScalar ? 1 : undefined).map(({ text, note }) => ({
    formula: text.replace(METRIC_QUERY, nameOf),
    alias: note,
    ...(unit !== 'count' && { number_format: { unit: { type: 'canonical_unit', unit_name: UNITS[unit] } } }),
  }));
  return {
    response_format: isScalar ? 'scalar' : 'timeseries',
    formulas,
    queries: texts.map((query) => ({
      name: nameOf(query),
      data_source: 'metrics',
      query,
      ...(isScalar && { aggregator: reduce }),
    })),
  };
}

function widgetOf(panel: Panel, thresholds: Thresholds) {
  const { title, view, days, plots } = panel;
  const marks = markValues(panel, thresholds);
  const common = { title, ...(days && { time: { type: 'live', unit: 'day', value: days } }) };
  if (view === 'lines' || view === 'bars') {
    return {
      type: 'timeseries',
      ...common,
      show_legend: true,
      requests: [{ ...requestOf(panel), display_type: view === 'bars' ? 'bars' : 'line' }],
      markers: marks.map(({ value, isCritical }) => ({
        value: `y = ${value}`,
        display_type: `${isCritical ? 'error' : 'warning'} dashed`,
      })),
    };
  }
  // The first format that matches wins.
  const formats = marks.toReversed().map(({ value, isCritical }) => ({
    comparator: '>=',
    value,
    palette: isCritical ? 'white_on_red' : 'white_on_yellow',
  }));
  const request = { ...requestOf(panel), conditional_formats: formats };
  // One value cannot be had from a query with groups, so such a number becomes a list.
  const isGrouped = plots.some(({ datadog }) => datadog.includes(' by {'));
  return { type: view === 'number' && !isGrouped ? 'query_value' : 'toplist', ...common, requests: [request] };
}

export function datadogDashboard(thresholds: Thresholds) {
  return {
    title: TITLE,
    description: DESCRIPTION,
    layout_type: 'ordered',
    reflow_type: 'auto',
    template_variables: FILTERS.map((name) => ({ name, prefix: datadogTag(name), defaults: ['*'] })),
    widgets: SECTIONS.map(({ title, panels }) => ({
      definition: {
        type: 'group',
        title,
        layout_type: 'ordered',
        widgets: panels.map((panel) => ({ definition: widgetOf(panel, thresholds) })),
      },
    })),
  };
}
