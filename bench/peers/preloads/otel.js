import { register } from 'node:module';
import { OpenAIInstrumentation } from '@opentelemetry/instrumentation-openai';
import { UndiciInstrumentation } from '@opentelemetry/instrumentation-undici';
import { register as registerInThread, supportsSyncHooks } from 'import-in-the-middle/register-hooks.mjs';
import { startSdk } from './node-sdk.js';

// The cheapest loader hook that this Node has, held to the one package.
const hook = { include: ['openai'] };
if (supportsSyncHooks()) registerInThread(hook);
else register('import-in-the-middle/hook.mjs', import.meta.url, { data: hook });

startSdk([new OpenAIInstrumentation(), new UndiciInstrumentation()]);

export { flush, step } from './node-sdk.js';
