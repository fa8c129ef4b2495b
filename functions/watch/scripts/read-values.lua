-- Reads as many watched keys as fit a budget, and writes nothing.
-- KEYS: watched keys
-- ARGV: budget (bytes), and the most bytes and members of a value that is returned
-- Returns: for the first keys, at least one: nil, a string, { type, size, contents }, or { type, size } if too large.
--   The contents of a stream are only the id of its newest entry.
--- @include "include/get-within.lua"

local budget, maxBytes, maxMembers = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])

-- Work is charged as bytes, so that the budget bounds time too.
local COLLECTION_COST, MEMBER_COST = 1000, 30

local COLLECTIONS = {
  hash = { size = 'HLEN', read = 'HGETALL' },
  set = { size = 'SCARD', read = 'SMEMBERS' },
  zset = { size = 'ZCARD', read = 'ZRANGE', 0, -1, 'WITHSCORES' },
  list = { size = 'LLEN', read = 'LRANGE', 0, -1 },
}

-- A stream's entries never change and their ids only rise, so its length and its newest id show any write.
local function readStream(key)
  local newest = redis.call('XREVRANGE', key, '+', '-', 'COUNT', 1)[1] or { '0-0', {} }
  local cost = COLLECTION_COST
  for _, item in ipairs(newest[2]) do cost = cost + MEMBER_COST + #item end
  return { 'stream', redis.call('XLEN', key), { newest[1] } }, cost
end

local function readOther(key)
  local kind = redis.call('TYPE', key)
  -- A status reply is a table in Redis's Lua, and may be a string elsewhere.
  kind = kind.ok or kind
  if kind == 'none' then return false, 0 end
  if kind == 'stream' then return readStream(key) end
  local commands = COLLECTIONS[kind]
  if not commands then return { kind, 0 }, 0 end

  local size = redis.call(commands.size, key)
  if size > maxMembers then return { kind, size }, COLLECTION_COST + size * MEMBER_COST end
  local contents, bytes = redis.call(commands.read, key, unpack(commands)), 0
  for index = 1, #contents do bytes = bytes + #contents[index] end
  return { kind, size, bytes <= maxBytes and contents or nil }, COLLECTION_COST + #contents * MEMBER_COST + bytes
end

local values = {}
getWithin(budget, 4, function(index, text)
  local cost = 0
  if not text then
    values[index], cost = readOther(KEYS[index])
  elseif #text > maxBytes then
    values[index] = { 'string', #text }
  else
    values[index], cost = text, #text
  end
  return cost
end)
return values
