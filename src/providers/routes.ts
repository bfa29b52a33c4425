import { unescape } from 'node:querystring';
import { BoundedMap } from '../platform/bounded-map.js';
import type { Format } from './formats/format.js';
import { FORMATS } from './formats/list.js';
import { knownHost } from './hosts.js';
import { boundedName, identifier } from './names.js';
import type { Route } from './types.js';

const MAX_URL_LENGTH = 2048;
const SLASH = 0x2f;
const COLON = 0x3a;
const PERCENT = 0x25;
const VERTEX_PLACE = /\/projects\/(?<project>[^/]+)\/locations\/(?<location>[^/]+)\//;
const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443 };

const ENDINGS = new Set(FORMATS.flatMap((format) => format.endings));
const routes = new BoundedMap<string, Route | null>(1000);

let last: { url: string; route: Route } | undefined;

/** The model API that a POST to this absolute URL would call, on any host. */
export function recognise(url: string): Route | undefined {
  if (url === last?.url) return last.route;
  const base = withoutQuery(url);
  if (base.length > MAX_URL_LENGTH || !mayBeModel(base)) return undefined;
  let route = routes.get(base);
  if (route === undefined) routes.set(base, (route = routeOf(base) ?? null));
  if (route) last = { url, route };
  return route ?? undefined;
}

function withoutQuery(url: string): string {
  let end = url.indexOf('?');
  if (end === -1) end = url.length;
  const fragment = url.indexOf('#');
  if (fragment !== -1 && fragment < end) end = fragment;
  while (url.charCodeAt(end - 1) === SLASH) end--;
  return url.slice(0, end);
}

/** Judges by the path's last word, so that other traffic is neither parsed nor cached. */
function mayBeModel(base: string): boolean {
  for (let index = base.length - 1; index >= 0; index--) {
    const code = base.charCodeAt(index);
    if (code === SLASH || code === COLON) return ENDINGS.has(base.slice(index + 1));
    if (code === PERCENT) return ENDINGS.has(lastWord(unescape(base.slice(base.lastIndexOf('/')))));
  }
  return false;
}

function lastWord(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf(':')) + 1);
}

function routeOf(base: string): Route | undefined {
  if (!URL.canParse(base)) return undefined;
  const url = new URL(base);
  if (!(url.protocol in DEFAULT_PORTS)) return undefined;
  const path = unescape(url.pathname).replace(/\/{2,}/g, '/');
  const ending = lastWord(path);
  const format = FORMATS.find((candidate) => candidate.endings.includes(ending) && candidate.path.test(path));
  return format && describe(format, url, path);
}

function describe(format: Format, url: URL, path: string): Route {
  const host = url.hostname.replace(/^\[|[\].]$/g, '').slice(0, 253);
  const known = knownHost(host);
  const inPath = format.path.exec(path)?.groups;
  const place = VERTEX_PLACE.exec(path)?.groups;
  // Every route has every key, so that the code which reads them sees one shape.
  return {
    format: format.name,
    operation: format.operation,
    provider: known?.provider ?? format.maker,
    host,
    port: Number(url.port || DEFAULT_PORTS[url.protocol]),
    knownHost: known ? true : undefined,
    ownHost: !known || known.resource ? true : undefined,
    certain: known || format.certainPath?.test(path) ? true : undefined,
    region: identifier(place?.location ?? known?.region),
    project: identifier(place?.project),
    model: boundedName(inPath?.model),
    stream: inPath?.stream ? true : undefined,
  };
}
