/** The cases of one app run in one process. `operation` picks the spans to expect of a contender. */
export const CASES = {
  small: { app: 'load', operation: 'call' },
  'small-warm': { app: 'warm', operation: 'call' },
  prompt: { app: 'load', operation: 'call' },
  stream: { app: 'load', operation: 'call' },
  'stream-in-memory': { app: 'load', operation: 'callInMemory' },
  request: { app: 'load', operation: 'request' },
  'request-in-memory': { app: 'micro' },
  scope: { app: 'micro', operation: 'scope' },
  'one-call': { app: 'one-call', operation: 'call' },
  langgraph: { app: 'langgraph', operation: 'call' },
};

// A target gives the most that ratewatch may add, from what each peer adds.
const lowest = (peers) => Math.min(...Object.values(peers));
const APP_THREAD = {
  text: 'a third of OTel, and below every peer',
  bound: (peers) => Math.min(peers.otel / 3, lowest(peers)),
};
const WHOLE_PROCESS = { text: 'half of OTel', bound: ({ otel }) => otel / 2 };
const START_UP = { text: 'half of the fastest peer', bound: (peers) => lowest(peers) / 2 };
const fixed = (microseconds) => ({ text: `${microseconds} µs`, bound: () => microseconds });

const CALLS = {
  small: 'small call',
  'small-warm': 'small call, after 12,000',
  prompt: '200 KB prompt',
  stream: '500-chunk stream',
  'stream-in-memory': '500-chunk stream in memory',
};
const row = (title, name, figure, target) => ({ title, name, figure, target });

/** Each row is one figure of one case. */
export const ROWS = [
  ...Object.entries(CALLS).map(([name, title]) => row(`App-thread µs: ${title}`, name, 'thread', APP_THREAD)),
  ...Object.entries(CALLS).map(([name, title]) => row(`Process µs: ${title}`, name, 'process', WHOLE_PROCESS)),
  row('Start-up ms: openai app', 'one-call', 'startUp', START_UP),
  row('Start-up ms: LangGraph app', 'langgraph', 'startUp', START_UP),
  row('Start to exit ms: one call', 'one-call', 'lifetime', { text: 'below every peer', bound: lowest }),
  row('Resident MB: after small calls', 'small', 'memory', { text: 'OTel', bound: ({ otel }) => otel }),
  row('Resident MB: after streams', 'stream', 'memory', { text: 'OTel', bound: ({ otel }) => otel }),
  row('Process µs: other request', 'request', 'process'),
  row('Process µs: other request, fetch stubbed', 'request-in-memory', 'process', fixed(2)),
  row('App-thread µs: scope', 'scope', 'thread', fixed(5)),
  row('Process µs: scope', 'scope', 'process'),
];
