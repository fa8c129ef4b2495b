-- Does one step of writing or removing an unused rule set. It does nothing if the set is no longer listed as expected,
-- since its name may then belong to rules that are in use.
-- KEYS: the shard's unused rules, its rules, its index
-- args: name (the rule set's), due (its score in the list), step ('index', 'unindex' or 'forget'), entries (of the index)
-- Returns: 1 if the step was done, else 0
--- @include "include/index-entries.lua"

if tonumber(redis.call('ZSCORE', KEYS[1], args.name) or -1) ~= tonumber(args.due) then return 0 end

if args.step == 'index' then
  redis.call('ZADD', KEYS[3], unpack(withZeroScores(args.entries)))
elseif args.step == 'unindex' then
  redis.call('ZREM', KEYS[3], unpack(args.entries))
else
  redis.call('HDEL', KEYS[2], args.name)
  redis.call('ZREM', KEYS[1], args.name)
end
return 1
