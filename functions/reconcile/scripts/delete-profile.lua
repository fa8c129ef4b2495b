-- Removes a profile.
-- KEYS: profiles
-- ARGV: name
-- Returns: 1 if it was there, else 0
return redis.call('HDEL', KEYS[1], ARGV[1])
