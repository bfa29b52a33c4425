import { readRequest } from '../providers/requests.js';
import { recognise } from '../providers/routes.js';
import type { HeaderSource, RequestFacts, Route } from '../providers/types.js';
import type { RequestBody } from '../tracking/attempt.js';
import { credentialOf } from './credential.js';
import { Tally } from './tokens/measure.js';
import { isFields, type Fields } from './tokens/shapes.js';

const LONG_BODY = 64 * 1024;

/** A request to a model API, as the gate sees it. */
export class ModelRequest {
  readonly url: string;
  readonly headers: HeaderSource;
  readonly body: RequestBody;
  readonly route: Route;
  readonly facts: RequestFacts;
  /** The key that the client will sign with, where it does so after the gate. */
  signer: string | undefined;
  #credential: string | undefined;
  #tally: Tally | null | undefined;

  private constructor(url: string, headers: HeaderSource, body: RequestBody, route: Route, facts: RequestFacts) {
    this.url = url;
    this.headers = headers;
    this.body = body;
    this.route = route;
    this.facts = facts;
  }

  /** Nothing, if it is not for a model. */
  static of(url: string, headers: HeaderSource, body: RequestBody): ModelRequest | undefined {
    const route = recognise(url);
    const facts = route && readRequest(route, body, headers);
    return facts && new ModelRequest(url, headers, body, route, facts);
  }

  /** A signature covers the path and the body, and runs out. */
  get signed(): boolean {
    return this.headers.get('authorization')?.startsWith('AWS4-') ?? false;
  }

  get credential(): string {
    return (this.#credential ??= credentialOf(this.url, this.headers, this.signer));
  }

  get text(): string {
    return typeof this.body === 'string' ? this.body : new TextDecoder().decode(this.body);
  }

  /** Parsed anew each time, so that a waiting request holds its prompt only once. */
  json(): Fields | undefined {
    try {
      const value: unknown = JSON.parse(this.text);
      return isFields(value) ? value : undefined;
    } catch {
      return undefined;
    }
  }

  /** Nothing, for a body that cannot be read as a prompt. The provider is left to judge that. */
  measure(thorough: boolean): Tally | undefined {
    const json = this.json();
    try {
      return json && new Tally(this.facts.model, thorough).addRequest(json);
    } catch {
      return undefined;
    }
  }

  get roughTally(): Tally | undefined {
    if (this.#tally === undefined) this.#tally = this.measure(false) ?? null;
    return this.#tally ?? undefined;
  }

  /** Whether `roughTally` costs little: it is known already, or the body is short. */
  get cheapToTally(): boolean {
    return this.#tally !== undefined || (this.body?.length ?? 0) < LONG_BODY;
  }

  withJson(json: Fields, url = this.url): ModelRequest | undefined {
    return this.signed ? undefined : ModelRequest.of(url, this.headers, JSON.stringify(json));
  }

  withModel(model: string): ModelRequest | undefined {
    const json = this.json();
    const inPath = this.route.model;
    if (!json) return undefined;
    if (inPath === undefined) return this.withJson({ ...json, model });
    const written = [encodeURIComponent(inPath), inPath].find((name) => this.url.includes(`/${name}`));
    const url = this.url.replace(/(\/(?:models?|deployments)\/)(.*)/, (whole, before: string, rest: string) =>
      written && rest.startsWith(written) ? before + encodeURIComponent(model) + rest.slice(written.length) : whole,
    );
    return url === this.url ? undefined : this.withJson('model' in json ? { ...json, model } : json, url);
  }
}
