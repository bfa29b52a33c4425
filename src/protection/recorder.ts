import type { FallbackEvent, Place, ProtectionEvent } from '../events/events.js';
import type { FailureClass } from '../events/outcomes.js';
import { now } from '../platform/clock.js';
import { listener } from '../tracking/ledger.js';
import type { Destination, GuardedPool } from './pools.js';

/** Records what protection does for one call. Events are held until the call has an id, which is when it is sent. */
export class Recorder {
  readonly place: Place;
  readonly #shadow: true | undefined;
  #held: (ProtectionEvent | FallbackEvent)[] = [];
  #callId: number | undefined;

  constructor(place: Place = {}, shadow?: true) {
    this.place = place;
    this.#shadow = shadow;
  }

  protection(
    action: ProtectionEvent['action'],
    { label: pool }: GuardedPool,
    { route, facts }: Pick<Destination, 'route' | 'facts'>,
    details?: Pick<ProtectionEvent, 'waitedMs' | 'priority'>,
  ): void {
    const { place } = this;
    this.#add({
      type: 'protection',
      action,
      at: now(),
      place,
      pool,
      provider: route.provider,
      model: facts.model,
      ...details,
    });
  }

  fallback(from: string, to: string, reason: FailureClass): void {
    this.#add({ type: 'fallback', at: now(), place: this.place, from, to, reason });
  }

  flush(callId = this.#callId): void {
    this.#callId = callId;
    for (const event of this.#held.splice(0)) listener.event({ ...event, callId, shadow: this.#shadow });
  }

  #add(event: ProtectionEvent | FallbackEvent): void {
    this.#held.push(event);
    if (this.#callId !== undefined) this.flush();
  }
}
