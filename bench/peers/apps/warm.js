// The small call of load.js in a process that has run for a while, once V8 has finished compiling every contender.
import assert from 'node:assert/strict';
import OpenAI from 'openai';
import { measure } from './measure.js';

const openai = new OpenAI({ maxRetries: 0 });
const request = { model: 'small', messages: [{ role: 'user', content: 'Say hello.' }] };
const work = async () => assert.ok((await openai.chat.completions.create(request)).choices[0].message.content);

await measure({ 'small-warm': () => ({ work, warmUp: 12_000, count: 6000, atOnce: 4 }) });
