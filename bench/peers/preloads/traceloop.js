import { OpenAIInstrumentation } from '@traceloop/instrumentation-openai';
import OpenAI from 'openai';
import { startSdk } from './node-sdk.js';

// By hand, which starts sooner than its loader hook.
const instrumentation = new OpenAIInstrumentation({ traceContent: false });
startSdk([instrumentation]);
instrumentation.manuallyInstrument(OpenAI);

export { flush, step } from './node-sdk.js';
