-- Counts an attempt at a run, which stays queued until it ends. Includes holds-lease.lua.
-- KEYS: owner, run
-- ARGV: token
-- Returns: {attempts, manual, forced, outcome}, or nil if the caller is not the owner
if not holdsLease(KEYS[1], ARGV[1]) then return false end
redis.call('HINCRBY', KEYS[2], 'attempts', 1)
redis.call('HSET', KEYS[2], 'again', 0)
return redis.call('HMGET', KEYS[2], 'attempts', 'manual', 'forced', 'outcome')
