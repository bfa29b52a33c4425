// Builds the Collector of collector/builder-config.yaml with Go, unless it is in the user's cache, and prints its path.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

const CONFIG = fileURLToPath(new URL('../collector/builder-config.yaml', import.meta.url));
const config = parse(readFileSync(CONFIG, 'utf8'));
const { name, version, output_path: outputPath } = config.dist;
const key = createHash('sha256').update(JSON.stringify(config)).digest('hex').slice(0, 16);
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ratewatch');
const binary = join(cache, `${name}-${key}`);

if (!existsSync(binary)) {
  console.error('Building the Collector with Go. This takes some minutes, once.');
  mkdirSync(cache, { recursive: true });
  // Built aside and then renamed, so that an interrupted build is never taken for a finished one.
  const workspace = mkdtempSync(join(cache, 'build-'));
  try {
    const builder = `go.opentelemetry.io/collector/cmd/builder@v${version}`;
    execFileSync('go', ['run', builder, '--config', CONFIG], { cwd: workspace, stdio: ['ignore', 2, 2] });
    renameSync(join(workspace, outputPath, name), binary);
  } finally {
    rmSync(workspace, { recursive: true, force: true });
  }
}
console.log(binary);
