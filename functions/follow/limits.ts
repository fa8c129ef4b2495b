export const MAX_FOLLOWING = 10_000;
export const MAX_IMPORT_EDGES = 5000;
