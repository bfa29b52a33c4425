// Runs in Node's loader thread, on releases that lack sound synchronous hooks.
import type { InitializeHook, LoadHook } from 'node:module';
import { loadedWithHandover } from './handover.js';
import type { PatchTarget } from './module-patch.js';

let targets: PatchTarget[] = [];

export const initialize: InitializeHook<PatchTarget[]> = (data) => {
  targets = data;
};

export const load: LoadHook = async (url, context, nextLoad) =>
  loadedWithHandover(targets, url, await nextLoad(url, context));
