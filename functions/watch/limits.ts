export const MAX_WATCHES = 100;

/** Longer names, like those that are not UTF-8, are counted and not watched. */
export const MAX_KEY_BYTES = 1024;

/** A value is shown while its JSON and its members stay within these. */
export const MAX_VALUE_BYTES = 32 * 1024;
export const MAX_VALUE_MEMBERS = 1000;

/** The most keys, and about the most bytes, that one step of a pass reads. */
export const PAGE_KEYS = 1000;
export const PAGE_BYTES = 512 * 1024;

/** A pass goes in turns, so that a large watch cannot hold up the others, and a killed function loses little. */
export const TURN_MS = 2000;
/** Outlasts a turn that ends on a very large member, or on a webhook that does not answer. */
export const LEASE_MS = 20_000;
