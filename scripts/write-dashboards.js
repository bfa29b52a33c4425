// Writes dashboards/ from src/dashboards, or the folder that is named instead. Run it as `npm run dashboards`.
import { fileURLToPath } from 'node:url';
import { dashboardFiles, toYaml, writeFiles } from '../dist/dashboards/files.js';
import { buildGrafanaDashboard } from '../dist/dashboards/grafana/build.js';
import { readOptions } from '../dist/dashboards/options.js';
import { BASELINE_CASES } from '../test/dashboards/rule-cases/baselines.js';
import { FAILURE_CASES } from '../test/dashboards/rule-cases/failures.js';
import { LIMIT_CASES } from '../test/dashboards/rule-cases/limits.js';

const files = dashboardFiles(buildGrafanaDashboard(), readOptions({}));
const tests = [...LIMIT_CASES, ...BASELINE_CASES, ...FAILURE_CASES];
files.set('prometheus/rules.test.yaml', toYaml({ rule_files: ['rules.yaml'], evaluation_interval: '30s', tests }));
await writeFiles(process.argv[2] ?? fileURLToPath(new URL('../dashboards', import.meta.url)), files);
