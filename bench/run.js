// npm run bench                          every topic, one after another
// npm run bench -- <topic> [its options] one of them
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename, join } from 'node:path';

// Every other script in this folder is a topic. Their parts are in the subfolders.
const topics = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.js') && file !== basename(import.meta.filename))
  .map((file) => basename(file, '.js'));

const [chosen, ...options] = process.argv.slice(2);
if (chosen !== undefined && !topics.includes(chosen)) {
  const asked = chosen === '--help' || chosen === '-h';
  if (!asked) console.error(`There is no benchmark named ${chosen}.`);
  console.error(`Usage: npm run bench -- [topic] [its options]\nTopics: ${topics.join(', ')}`);
  process.exit(asked ? 0 : 2);
}

console.log(
  `Node ${process.versions.node} on ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}`,
);
const failed = (chosen ? [chosen] : topics).filter((topic) => {
  console.log(`\n## ${topic}\n`);
  return (
    spawnSync(process.execPath, [join(import.meta.dirname, `${topic}.js`), ...options], { stdio: 'inherit' }).status !==
    0
  );
});
if (failed.length > 0) {
  console.error(`\nFailed: ${failed.join(', ')}`);
  process.exitCode = 1;
}
