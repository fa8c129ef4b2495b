-- Deletes a counter and its actors. Its tickets are void from now on, and expire by themselves.
-- KEYS: counter, then every bucket of actors
-- Returns: how many keys there were
return redis.call('UNLINK', unpack(KEYS))
