/** In a set or a result. */
export const MAX_MEMBERS = 5_000_000;

// Work is counted in visits: reading one member of a set, or looking one up.

/** For sets that Redis combines in one command and one round trip. */
export const SMALL_VISITS = 20_000;
/** For each step on larger ones, which keeps it to a few milliseconds. */
export const STEP_VISITS = 8000;
/** For one request. */
export const MAX_VISITS = 20_000_000;

/** Leaves time to answer within API Gateway's 30 seconds. */
export const DEADLINE_MS = 24_000;
