// Prints the CPU time of one operation for each input, export included.
import { flush } from 'ratewatch';
import { connect } from '#support/clients.js';
import { INPUTS } from './cases.js';

const [name, urls, ...inputs] = process.argv.slice(2);
const client = await connect(name, { urls: JSON.parse(urls) });

async function repeat(operation, count) {
  for (let done = 0; done < count; done++) await operation();
  await flush();
  await globalThis.flushOwnSdk?.();
}

const results = {};
for (const input of inputs) {
  const { count, prepare } = INPUTS[input];
  const operation = prepare(client);
  await repeat(operation, count);
  const before = process.cpuUsage();
  await repeat(operation, count);
  const { user, system } = process.cpuUsage(before);
  results[input] = (user + system) / count;
}
console.log(JSON.stringify(results));
