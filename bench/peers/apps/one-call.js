import OpenAI from 'openai';

const startUp = performance.now();
await new OpenAI().chat.completions.create({ model: 'small', messages: [{ role: 'user', content: 'Say hello.' }] });
console.log(JSON.stringify({ 'one-call': { startUp, operations: 1 } }));
