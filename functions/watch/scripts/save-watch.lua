-- Creates a watch, or changes the settings of one that has the same prefix.
-- KEYS: watches
-- ARGV: name, the most watches, then three parts of its JSON: what a new watch starts with, the prefix, the rest
-- Returns: { 'saved', json }, { 'otherPrefix', json } or { 'tooMany' }
local name, maxWatches, identity, prefix, settings = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4], ARGV[5]

local stored = redis.call('HGET', KEYS[1], name)
if stored then
  local at = string.find(stored, prefix, 1, true)
  if not at then return { 'otherPrefix', stored } end
  identity = string.sub(stored, 1, at - 1)
elseif redis.call('HLEN', KEYS[1]) >= maxWatches then
  return { 'tooMany' }
end

local json = identity .. prefix .. settings
redis.call('HSET', KEYS[1], name, json)
return { 'saved', json }
