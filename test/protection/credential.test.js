import { expect, test } from 'vitest';
import { credentialOf } from '../../dist/protection/credential.js';

const of = (headers, query = '') => credentialOf(`http://127.0.0.1/v1${query}`, new Map(Object.entries(headers)));
const signed = (id, day) =>
  of({ authorization: `AWS4-HMAC-SHA256 Credential=${id}/${day}/us-east-1/bedrock/aws4_request, Signature=${day}` });

test('a credential is the key, wherever it is sent, and not the signature', () => {
  expect(signed('ONE', 20270101)).toBe(signed('ONE', 20270102));
  expect(signed('ONE', 20270101)).not.toBe(signed('TWO', 20270101));
  expect(of({}, '?key=one&alt=sse')).toBe(of({}, '?key=one'));
  expect(of({}, '?key=one')).not.toBe(of({}, '?key=two'));
  expect(of({}, '?api-key=one')).not.toBe(of({}, '?api-key=two'));
  const behindGateway = (key) => of({ authorization: 'Bearer gateway', 'x-api-key': key });
  expect(behindGateway('one')).not.toBe(behindGateway('two'));
});
