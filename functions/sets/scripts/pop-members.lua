-- Removes members at random.
-- KEYS: members, journal
-- ARGV: count
-- Returns: the members removed
local popped = redis.call('SPOP', KEYS[1], ARGV[1])
if #popped > 0 then noteChanges(KEYS[2], unpack(popped)) end
return popped
