export const MAX_PERMISSION_LENGTH = 500;

/** A check looks up one pattern for each of these, so they bound its work. */
export const MAX_PARTS_BEFORE_WILDCARD = 8;

/** Permissions and denies of one role or user. */
export const MAX_RULES = 10_000;

/** Grants and inheritance links that can be followed from one user or role. */
export const MAX_LINKS = 1000;

/** Names, links and rules in one shard. */
export const MAX_SHARD_ENTRIES = 200_000;

export const MAX_CHECKS = 1000;

export const AUDIT_ENTRIES = 100_000;

/** Lambda's payload limit. */
export const MAX_POLICY_BYTES = 6 * 2 ** 20;

export const MAX_IMPORT_TENANTS = 1000;
