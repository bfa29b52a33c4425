import type { AnomalyEvent } from '../events/events.js';
import type { Severity } from '../events/outcomes.js';

/** What a rule says of its subject. The severity is the kind's, unless given. */
export type Finding = Pick<AnomalyEvent, 'kind' | 'message' | 'cause'> & { severity?: Severity };
