import { contender, measure } from './measure.js';

const REQUESTS = 1000;
const SCOPES = 100;
const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"item":1}' };

async function requests() {
  for (let index = 0; index < REQUESTS; index++) await fetch(process.env.BENCH_OTHER_URL, post);
}

const scopes = () =>
  contender.step('outer', async () => {
    for (let index = 1; index < SCOPES; index++) await contender.step('inner', async () => index);
    return SCOPES;
  });

await measure({
  'request-in-memory': () => ({ work: requests, batch: REQUESTS, warmUp: 20, count: 100 }),
  scope: () => ({ work: scopes, batch: SCOPES, warmUp: 30, count: 60 }),
});
