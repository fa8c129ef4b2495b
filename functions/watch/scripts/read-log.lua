-- Reads batches of changes. Their ids are byte offsets, so a range of ids bounds the reply.
-- KEYS: log, progress
-- ARGV: the least id, the most batches, the bytes to read beyond the first batch
-- Returns: { progress or nil, batches as XRANGE gives them }
local batches = redis.call('XRANGE', KEYS[1], ARGV[1], '+', 'COUNT', 1)
if batches[1] then
  local first = batches[1][1]
  local last = string.format('%.0f', tonumber(string.match(first, '^%d+')) + tonumber(ARGV[3]))
  batches = redis.call('XRANGE', KEYS[1], first, last, 'COUNT', ARGV[2])
end
return { redis.call('GET', KEYS[2]), batches }
