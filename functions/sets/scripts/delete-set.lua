-- Deletes a set, which Redis frees in the background.
-- KEYS: members, journal
-- Returns: 1 if it had members, else 0
redis.call('UNLINK', KEYS[2])
return redis.call('UNLINK', KEYS[1])
