import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cli, hostileRecords, savedLog } from '../report/support.js';
import { ROOT, scratchFolder } from '../support/run-app.js';

const SAMPLE = join(ROOT, 'test/report/format-1.jsonl');
let browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
});
afterAll(() => browser?.close());

/** Opens the page for a log. `troubles` gathers every console message, error, dialog and request for anything else. */
async function open(log, options) {
  const file = join(scratchFolder(), 'report.html');
  await cli(['report', log, '--html', file]);
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ offline: true, ...options });
  const troubles = [];
  for (const event of ['console', 'pageerror', 'dialog']) page.on(event, (what) => troubles.push(`${event} ${what}`));
  page.on('request', (request) => request.url() !== url && troubles.push(request.url()));
  await page.goto(url);
  return { page, troubles };
}

test.each([
  ['light', 'rgb(246, 247, 249)'],
  ['dark', 'rgb(15, 18, 24)'],
])('the page is drawn in %s, with no error or request', async (colorScheme, background) => {
  const { page, troubles } = await open(SAMPLE, { colorScheme });
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
  expect(await page.locator('.findings li').first().innerText()).toContain('the cause was a token rate limit');

  // The stack of agents reaches 23,534 of the 30,000 at which the limit is drawn.
  const chart = page.locator('svg').first();
  const box = (selector) =>
    chart
      .locator(selector)
      .first()
      .evaluate((shape) => {
        const { y, height } = shape.getBBox();
        return { y, height };
      });
  const [stack, limit] = [await box('[class^=band]'), await box('.limit')];
  expect(stack.height / (stack.y + stack.height - limit.y)).toBeCloseTo(23_534 / 30_000, 2);
  expect(await chart.locator('[class^=band]').count()).toBe(2);
  expect(await chart.locator('.refusal').count()).toBeGreaterThan(0);
  expect(await chart.locator('.mark.error').count()).toBe(2);

  const masked = page.locator('.waterfall .row', { hasText: 'masked_rate_limit' });
  const bars = await masked.locator('i').evaluateAll((all) => all.map((bar) => bar.className));
  expect(bars).toEqual(['waiting', 'limited', 'limited', 'failed']);
  expect(troubles).toEqual([]);
});

test('the page does not overflow a phone', async () => {
  const { page } = await open(SAMPLE, { viewport: { width: 375, height: 700 } });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

test('names that hold markup stay text', async () => {
  const { page, troubles } = await open(savedLog(hostileRecords()));
  for (const part of ['.findings', 'figcaption', '.waterfall', 'table']) {
    expect(await page.locator(part).first().textContent()).toContain('<script>alert(1)</script>');
  }
  expect(await page.locator('script, img').count()).toBe(0);
  expect(troubles).toEqual([]);
});
