import { describeDurable } from './behaviour.js';
import { useNewSqliteStore } from './support.js';

useNewSqliteStore();
describeDurable();
