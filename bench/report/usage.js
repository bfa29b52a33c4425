// Preloaded: tells the benchmark what the process used, through descriptor 3.
import { writeSync } from 'node:fs';

process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));
