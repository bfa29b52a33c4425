// Bedrock's attempts carry an id on the wire. The hook adds what the wire lacks: the caller's signal, the error, and `break`.
import { ClientCall } from '../../tracking/client-call.js';
import { gate } from '../../tracking/gate.js';
import { type ModulePatch, prototypeWith } from '../modules/module-patch.js';
import { before, patch } from '../patch.js';

interface Client {
  send(
    command: unknown,
    options?: { abortSignal?: AbortSignal },
    callback?: unknown,
  ): Promise<{ stream?: Events; body?: Events } | undefined>;
}

type Events = Partial<AsyncIterable<unknown>>;

/** On `break` the SDK stops reading and leaves the stream open, so nothing on the wire shows it. */
function noticeBreak(events: Events | undefined, client: ClientCall): void {
  const iterate = events?.[Symbol.asyncIterator];
  if (!iterate || !client.call?.attempt.streaming) return;
  events[Symbol.asyncIterator] = function () {
    const iterator = iterate.call(this);
    if (iterator.return) before(iterator, 'return', () => client.call?.attempt.stopped());
    return iterator;
  };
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
          gate?.awsClient(this);
          // Looked up each time, since other tools patch the base class that all AWS clients share.
          const send = () => base.send.apply(this, args);
          if (args.some((argument) => typeof argument === 'function')) return send();
          const client = new ClientCall({ signal: args[1]?.abortSignal, abortsWithReason: true });
          return client.run(send, (output) => void noticeBreak(output?.stream ?? output?.body, client));
        },
    );
    return true;
  },
};
