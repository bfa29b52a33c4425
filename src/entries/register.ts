import { startRuntime } from './runtime.js';

startRuntime();
