// Bedrock's attempts carry an id on the wire. The hook adds what the wire lacks: the caller's signal and the error.
import { ClientCall } from '../../tracking/client-call.js';
import { type ModulePatch, prototypeWith } from '../modules/module-patch.js';
import { patch } from '../patch.js';

interface Client {
  send(command: unknown, options?: { abortSignal?: AbortSignal }, callback?: unknown): Promise<unknown>;
}

export const BEDROCK_PATCH: ModulePatch = {
  name: '@aws-sdk/client-bedrock-runtime',
  file: /^@aws-sdk\/client-bedrock-runtime\/dist-cjs\/index\.js$/,
  bindings: ['BedrockRuntimeClient'],
  apply({ BedrockRuntimeClient }) {
    const prototype = prototypeWith<Client>(BedrockRuntimeClient, 'send');
    if (!prototype) return false;
    const base = Object.getPrototypeOf(prototype) as Client;
    patch(
      prototype,
      'send',
      () =>
        function (this: Client, ...args) {
          // Looked up each time, since other tools patch the base class that all AWS clients share.
          const send = () => base.send.apply(this, args);
          if (args.some((argument) => typeof argument === 'function')) return send();
          return new ClientCall({ signal: args[1]?.abortSignal, abortsWithReason: true }).run(send);
        },
    );
    return true;
  },
};
