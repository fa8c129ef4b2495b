// All that policy files need, as the one module that the routes load on demand.
export { loadPolicy } from './export.ts';
export { planImport, runImport } from './import.ts';
export { readPolicies } from './read.ts';
export { writePolicy } from './write.ts';
