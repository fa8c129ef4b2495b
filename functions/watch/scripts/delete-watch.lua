-- Removes a watch from the list, and notes that its data is to be erased.
-- KEYS: watches, deleted
-- ARGV: name
-- Returns: its id, or nil if there was none
local id = string.match(redis.call('HGET', KEYS[1], ARGV[1]) or '', '"id":"([^"]+)"')
if not id then return false end
redis.call('HSET', KEYS[2], id, '')
redis.call('HDEL', KEYS[1], ARGV[1])
return id
