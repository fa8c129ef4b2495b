-- Included, after chunked.lua, by scripts that take members out at random.

-- SPOP. The local stack's embedded Redis allows neither that nor SRANDMEMBER in a script, so there it is done by hand.
local function popMembers(set, count)
  local popped = redis.pcall('SPOP', set, count)
  if not popped.err then return popped end
  local members = redis.call('SMEMBERS', set)
  popped = {}
  for index = 1, math.min(count, #members) do popped[index] = table.remove(members, math.random(#members)) end
  callChunked('SREM', set, popped)
  return popped
end
