-- Deletes some of a user's keys, which Redis frees in the background.
-- KEYS: those keys
-- Returns: 1 if any existed, else 0
return math.min(redis.call('UNLINK', unpack(KEYS)), 1)
