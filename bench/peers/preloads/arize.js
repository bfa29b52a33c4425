import { OpenAIInstrumentation } from '@arizeai/openinference-instrumentation-openai';
import OpenAI from 'openai';
import { startSdk } from './node-sdk.js';

// By hand, since its loader hook cannot load LangChain.
const instrumentation = new OpenAIInstrumentation({ traceConfig: { hideInputs: true, hideOutputs: true } });
startSdk([instrumentation]);
instrumentation.manuallyInstrument(OpenAI);

export { flush, step } from './node-sdk.js';
