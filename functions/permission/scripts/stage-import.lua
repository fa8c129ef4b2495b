-- Adds to a shard that an import is building. It is safe to repeat.
-- KEYS: the staged links, rules and index
-- args: seconds (how long to keep them), links and rules (pairs of a name and a value), entries (of the index)
-- Returns: 1
--- @include "include/index-entries.lua"

local function write(command, key, values)
  if #values == 0 then return end
  redis.call(command, key, unpack(values))
  redis.call('EXPIRE', key, args.seconds)
end

write('HSET', KEYS[1], args.links)
write('HSET', KEYS[2], args.rules)
write('ZADD', KEYS[3], withZeroScores(args.entries))
return 1
