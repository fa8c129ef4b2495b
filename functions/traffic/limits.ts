export const MAX_EVENTS = 1000;

/** Of a path or URL as it is sent, with its query. */
export const MAX_TARGET_LENGTH = 8192;

/** Pages whose totals one hit may ask for. */
export const MAX_SHOWN_PAGES = 200;

/** Visitors a day. A site that sets less saves memory, and keeps this much room for public hits. */
export const DEFAULT_CAPACITY = 10_000;

export const PAGES_PER_DAY = 10_000;

/** Events fall in the years 1970 to 2099. */
export const END_OF_TIME: number = Date.UTC(2100, 0);
