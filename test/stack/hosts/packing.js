import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../support/run-app.js';

/** Installing from git builds the package, and so first installs all that its tests need. */
export const INSTALL_TIMEOUT_MS = 1_200_000;

/** Runs a program that must succeed, and gives its stdout. */
export async function run(cwd, program, ...args) {
  const env = {
    ...process.env,
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_update_notifier: 'false',
  };
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** An empty folder outside the repository, from which nothing of ours can be resolved. */
export function emptyFolder() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'ratewatch-')));
  return { path, remove: () => rmSync(path, { recursive: true, force: true }) };
}

/** Copies the working tree, less what git ignores, as a fresh clone would have it. */
export async function copySources(folder) {
  const listed = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of listed.split('\0'))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
}

/** Runs `npm pack` on a copy, since it builds anew and other tests are using our dist/. Gives the tarball's path. */
export async function pack(folder) {
  await copySources(folder);
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  const printed = await run(folder, 'npm', 'pack', '--silent');
  return join(folder, printed.trim().split('\n').at(-1));
}
