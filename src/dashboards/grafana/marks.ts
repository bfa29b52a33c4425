import { markValues } from '../panels/panel.js';
import { SECTIONS } from '../panels/sections.js';
import type { Thresholds } from '../thresholds.js';

/** The part of Grafana's dashboard model that thresholds touch. A collapsed row holds its panels. */
export interface GrafanaPanel {
  title?: string;
  panels?: GrafanaPanel[];
  fieldConfig?: { defaults: object };
}

/** Gives the dashboard with each panel's lines and colours at these thresholds. */
export function withMarks(node: GrafanaPanel, thresholds: Thresholds): GrafanaPanel {
  if (node.panels) return { ...node, panels: node.panels.map((child) => withMarks(child, thresholds)) };
  const panel = SECTIONS.flatMap(({ panels }) => panels).find(({ title }) => title === node.title);
  if (!panel || !node.fieldConfig) return node;
  const steps = [
    { value: null, color: panel.marks ? 'green' : 'blue' },
    ...markValues(panel, thresholds).map(({ value, isCritical }) => ({ value, color: isCritical ? 'red' : 'orange' })),
  ];
  const defaults = { ...node.fieldConfig.defaults, thresholds: { mode: 'absolute', steps } };
  return { ...node, fieldConfig: { ...node.fieldConfig, defaults } };
}
