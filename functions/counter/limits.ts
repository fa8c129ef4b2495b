export const MAX_BATCH_ITEMS = 1000;
/** The most that one script takes on: a whole basket, or a part of a batch. */
export const MAX_LINES = 50;
export const MAX_HOLD_SECONDS = 7 * 86_400;
export const MAX_LIFETIME_SECONDS = 3650 * 86_400;
