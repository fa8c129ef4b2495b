-- Reads the all-time figures of a site and of some of its pages.
-- KEYS: the counts and the starting totals of each. Then the uv and ip HyperLogLogs of those that have them,
--   which come first in the list.
-- ARGV: how many there are, the site included
-- Returns: for each, { starting totals or '', pv }, followed by uv and ip if it has HyperLogLogs
--- @include "../../../shared/redis/scripts/chunked.lua"
--- @include "include/counts.lua"

local count = tonumber(ARGV[1])
local stored = callChunked('MGET', nil, KEYS, 1, 2 * count)
local totals = {}
for index = 1, count do
  local counts = parseCounts(stored[2 * index - 1], {})
  totals[index] = { stored[2 * index] or '', counts.pv }
  for offset, kind in ipairs(UNIQUE_KINDS) do
    local hyperLogLogKey = KEYS[2 * (count + index - 1) + offset]
    if hyperLogLogKey then
      local pending = listPendingMembers(counts, kind)
      if #pending > 0 then redis.call('PFADD', hyperLogLogKey, unpack(pending)) end
      table.insert(totals[index], redis.call('PFCOUNT', hyperLogLogKey))
    end
  end
end
return totals
