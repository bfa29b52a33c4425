import { existsSync, readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';

const THREAD_STATISTICS = '/proc/thread-self/schedstat';
const total = ({ user, system }) => user + system;

/** Node 20 cannot tell a thread's time, but Linux can. */
function threadMicroseconds() {
  if (process.threadCpuUsage) return total(process.threadCpuUsage());
  return existsSync(THREAD_STATISTICS) ? Number.parseInt(readFileSync(THREAD_STATISTICS, 'utf8')) / 1000 : NaN;
}

const cpu = () => ({ process: total(process.cpuUsage()), thread: threadMicroseconds() });

/** The contender's `flush` and `step`. */
export const contender = await import(process.env.BENCH_CONTENDER);

async function repeat(work, count, atOnce) {
  let left = count;
  const lane = async () => {
    while (left-- > 0) {
      await work();
      // Work that never touches the network would otherwise starve the exporters.
      await setImmediate();
    }
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
}

/**
 * Runs the cases named on the command line, and prints the CPU time of one operation of each, its export included.
 * One call of a case's `work` makes `batch` operations.
 */
export async function measure(cases) {
  const results = {};
  for (const name of process.argv.slice(2)) {
    const { work, warm = work, warmUp, count, atOnce = 1, batch = 1 } = await cases[name]();
    await repeat(warm, warmUp, atOnce);
    await contender.flush();
    const before = cpu();
    await repeat(work, count, atOnce);
    const memory = process.memoryUsage.rss() / 2 ** 20;
    await contender.flush();
    const after = cpu();
    const each = (of) => (after[of] - before[of]) / (count * batch);
    results[name] = { thread: each('thread'), process: each('process'), memory, operations: (warmUp + count) * batch };
  }
  console.log(JSON.stringify(results));
}
