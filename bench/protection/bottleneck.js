import { createRequire } from 'node:module';
import { join } from 'node:path';
import { PEERS } from '../support/peers.js';

export const loadBottleneck = () => createRequire(join(PEERS, 'package.json'))('bottleneck');
