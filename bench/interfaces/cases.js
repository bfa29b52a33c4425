const PROSE = 'Shipping costs rose again in the third quarter, though less than the board had feared. ';
const image = () => `data:image/png;base64,${Buffer.alloc(7_500_000, 'Some Pixels 42').toString('base64')}`;

/** Each gives one operation for a client. The model's name picks the simulator's reply. */
export const INPUTS = {
  small: { count: 400, prepare: (client) => () => client.ask({ model: 'small' }) },
  '100 chunks': { count: 60, prepare: (client) => () => client.ask({ model: 'chunks-100', stream: true }) },
  '5,000 chunks': { count: 10, prepare: (client) => () => client.ask({ model: 'chunks-5000', stream: true }) },
  '50,000 chunks': { count: 3, prepare: (client) => () => client.ask({ model: 'chunks-50000', stream: true }) },
  '1 MB prompt': {
    count: 20,
    prepare(client) {
      const prompt = PROSE.repeat(12_000);
      return () => client.ask({ model: 'small', prompt });
    },
  },
  '10 MB image': {
    count: 6,
    prepare({ sdk }) {
      const messages = [{ role: 'user', content: [{ type: 'image_url', image_url: { url: image() } }] }];
      return () => sdk.chat.completions.create({ model: 'small', messages });
    },
  },
  '2,048 vectors': {
    count: 4,
    prepare({ sdk }) {
      const input = Array.from({ length: 2048 }, (_, index) => `Text ${index}`);
      return () => sdk.embeddings.create({ model: 'small', input, dimensions: 1536 });
    },
  },
};

const USUAL = ['small', '100 chunks'];
const CLIENTS = [
  'openai-responses',
  'anthropic',
  'gemini',
  'mistral',
  'cohere',
  'bedrock',
  'ai',
  'langchain',
  'fetch',
  'axios',
];

/** A client, its inputs, and the set-ups that are compared with bare. */
export const GROUPS = [
  {
    client: 'openai',
    inputs: Object.keys(INPUTS),
    setUps: ['register', 'register-sdk', 'instrumentation', 'protected'],
  },
  ...CLIENTS.map((client) => ({ client, inputs: USUAL, setUps: ['register'] })),
];
