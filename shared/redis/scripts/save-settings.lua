-- Stores settings, unless that would reshape keys that hold data.
-- KEYS: settings (a hash of json, shape, fixed)
-- ARGV: json, shape (the settings that shape keys)
-- Returns: 1 if stored, else 0
local stored = redis.call('HMGET', KEYS[1], 'shape', 'fixed')
if stored[2] and stored[1] ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], 'json', ARGV[1], 'shape', ARGV[2])
return 1
