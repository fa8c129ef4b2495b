-- Stores a profile, and keeps the instant at which it was first stored.
-- KEYS: profiles (a hash of name to "createdAt json")
-- ARGV: name, json, now (ms), the most profiles
-- Returns: 1 if stored, or 0 if there is no room
local profiles, name = KEYS[1], ARGV[1]
local createdAt = string.match(redis.call('HGET', profiles, name) or '', '^%d+')
if not createdAt and redis.call('HLEN', profiles) >= tonumber(ARGV[4]) then return 0 end
redis.call('HSET', profiles, name, (createdAt or ARGV[3]) .. ' ' .. ARGV[2])
return 1
