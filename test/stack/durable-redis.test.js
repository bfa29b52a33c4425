import { afterAll } from 'vitest';
import { describeDurable } from '../durable/behaviour.js';
import { startRedis } from '../support/redis-server.js';

const server = await startRedis();
process.env.RATEWATCH_STORE = server.url;
afterAll(server.stop);
describeDurable();
