import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyse } from '../../dist/report/analyse.js';
import { makePlan } from '../../dist/report/plan/plan.js';
import { ROOT } from '../support/run-app.js';
import { call, cli, logText, saved } from './support.js';

// Written by the first release. It is never regenerated: every later one must read it.
const FORMAT_1 = join(ROOT, 'test/report/format-1.jsonl');
const text = readFileSync(FORMAT_1, 'utf8');
const lines = text.trimEnd().split('\n');
const reportOf = async (...files) => (await analyse(files)).report;
const expected = await reportOf(FORMAT_1);
const withCounts = (counts) => ({ ...expected, log: { ...expected.log, ...counts } });

test('a log of version 1 gives its figures', () => {
  expect(expected.log).toEqual({ lines: lines.length, skipped: 0, repeated: 0, dropped: 0 });
  expect(expected.totals).toMatchObject({ calls: 36, requests: 43, limited: 8, failedCalls: 4, hiddenRetries: 7 });
  expect(expected.agents[0]).toMatchObject({ agent: 'researcher', inputTokens: 22_608, outputTokens: 3000 });
  expect(expected.pools[0].limits[0]).toMatchObject({ kind: 'tokens', limit: 30_000, peak: 23_534 });
  expect(expected.pipelines).toMatchObject([{ pipeline: 'briefing', runs: 5, unfinished: 0 }]);
  expect(expected.anomalies).toHaveLength(7);
});

describe('the same report comes of', () => {
  const [head, tail] = [lines.slice(0, 70).join('\n'), lines.slice(70).join('\n')];
  test.each([
    ['CRLF', text.replaceAll('\n', '\r\n'), {}],
    ['blank lines', text.replaceAll('\n', '\n\n \t\r\n'), {}],
    ['a byte order mark', `\uFEFF${text}`, {}],
    ['no last line break', text.trimEnd(), {}],
    ['files joined with their byte order marks', `\uFEFF${tail}\n\uFEFF${head}\n`, {}],
    ['files joined with no line break', tail + head, {}],
    ['a torn last line', text + lines[0].slice(0, 60), { skipped: 1 }],
    ['a torn line that another writer appended to', `${head}\n${lines[0].slice(0, 60)}${tail}`, { skipped: 1 }],
    ['the zeros that a copying rotation leaves', '\0'.repeat(5000) + text, { skipped: 1 }],
    ['a line of 5 MB', `${head}\n${'x'.repeat(5_000_000)}\n${tail}`, { skipped: 1 }],
    ['foreign lines', `starting\n{"level":30}\nnull\n${text}`, { skipped: 3 }],
    ['a log joined to itself', text + text, { repeated: lines.length }],
    ['fields that a later release adds', text.replaceAll('"type":', '"later":{"a":1},"type":'), {}],
  ])('%s', async (_, content, counts) => {
    expect(await reportOf(saved(content))).toEqual(withCounts(counts));
  });

  test('several files, one of them compressed', async () => {
    expect(await reportOf(saved(tail), saved(''), saved(gzipSync(head), 'log.1.gz'))).toEqual(expected);
  });

  test('lines in any order, as does the same plan', async () => {
    const options = { growth: 1.5, tpm: 20_000, offer: { price: 100, outageCost: 5 } };
    const plan = await makePlan([FORMAT_1], options);
    const { worstRuns } = await analyse([FORMAT_1]);
    const shuffled = fc.shuffledSubarray(lines, { minLength: lines.length });
    const property = fc.asyncProperty(shuffled, async (order) => {
      const file = saved(order.join('\n'));
      expect(await analyse([file])).toMatchObject({ report: expected, worstRuns });
      expect(await makePlan([file], options)).toEqual(plan);
    });
    await fc.assert(property, { seed: 5, numRuns: 10 });
  });
});

test('a field of the wrong type costs its line at most', async () => {
  const samples = ['attempt', 'call', 'anomaly', 'scope_end'].map((type) =>
    JSON.parse(lines.find((line) => line.includes(`"type":"${type}"`))),
  );
  const damaged = samples.flatMap((sample) =>
    Object.keys(sample)
      .filter((key) => key !== 'ratewatch')
      .flatMap((key) => [null, -1, 1e300, 'x', {}, [null], undefined].map((value) => ({ ...sample, [key]: value }))),
  );
  const renumbered = damaged.map((line, index) => (line.seq > 0 ? { ...line, seq: 1000 + index } : line));
  const file = saved(text + renumbered.map((line) => JSON.stringify(line)).join('\n'));
  const { code, stdout } = await cli(['report', file, '--html', `${file}.html`]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/Skipped \d+ lines/);
  expect(stdout + readFileSync(`${file}.html`, 'utf8')).not.toMatch(/NaN|undefined|Infinity/);
});

test('equal ids of different processes stay apart', async () => {
  const records = call();
  const { totals, log } = await reportOf(saved(logText(records, 'a') + logText(records, 'b')));
  expect([totals.calls, log.repeated]).toEqual([2, 0]);
});

test.each([
  ['another kind of file', () => saved('name,tokens\nplanner,3\n'), 'is not a ratewatch log'],
  ['other JSON', () => saved('{"type":"call"}\n'), 'is not a ratewatch log'],
  [
    'a newer version',
    () => saved('{"ratewatch":2}\n'),
    'was written by a newer ratewatch (log version 2; this one reads up to 1). Update ratewatch',
  ],
  ['a missing file', () => 'absent.jsonl', 'cannot read absent.jsonl: no such file or directory'],
  ['a folder', () => ROOT, 'illegal operation on a directory'],
  ['a broken archive', () => saved(text, 'log.gz'), 'log.gz: incorrect header check'],
])('%s gets a message that says so', async (_, file, message) => {
  const { code, stdout, stderr } = await cli(['report', FORMAT_1, file()]);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain(message);
});
