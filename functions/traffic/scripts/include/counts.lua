-- Reads and writes the counts of a site or a page, for one day or for all time.
--
-- Counts are stored as the text "pv,uv,ip,pages,hits,closesAt,pending uv,pending ip", so that one MGET and one MSET
-- serve any number of them. The last two fields hold members that have not been added to the HyperLogLog yet.
-- Each member there is a space and 18 digits.
--- @include "../../../../shared/redis/scripts/chunked.lua"

local UNIQUE_KINDS = { 'uv', 'ip' }
local PENDING_FIELDS = { uv = 'pendingUv', ip = 'pendingIp' }
local PENDING_WIDTH = 19

-- Fills the table `counts` from stored text. The figures stay text until arithmetic needs them.
local function parseCounts(text, counts)
  text = text or '0,0,0,0,0,,,'
  local rest
  counts.pv, counts.uv, counts.ip, counts.pages, counts.hits, counts.closesAt, rest =
    string.match(text, '^(%d+),(%d+),(%d+),(%d+),(%d+),(%d*),()')
  -- A plain search is several times faster than a pattern.
  local comma = string.find(text, ',', rest, true)
  counts.pendingUv, counts.pendingIp = string.sub(text, rest, comma - 1), string.sub(text, comma + 1)
  return counts
end

-- `..` writes a number with up to 14 digits, which no count of views reaches.
local function formatCounts(counts)
  return counts.pv .. ',' .. counts.uv .. ',' .. counts.ip .. ',' .. counts.pages .. ',' .. counts.hits .. ','
    .. counts.closesAt .. ',' .. counts.pendingUv .. ',' .. counts.pendingIp
end

local function listPendingMembers(counts, kind)
  local text, members = counts[PENDING_FIELDS[kind]], {}
  for index = 1, #text / PENDING_WIDTH do
    members[index] = string.sub(text, (index - 1) * PENDING_WIDTH + 2, index * PENDING_WIDTH)
  end
  return members
end

local countsByKey, countsKeys = {}, {}

-- Returns the one table that stands for this key's counts. It is empty until loadCounts has run.
local function countsAt(key)
  if not countsByKey[key] then
    countsByKey[key] = {}
    countsKeys[#countsKeys + 1] = key
  end
  return countsByKey[key]
end

-- Loads all the counts that countsAt has given out. The same MGET reads `otherKey`, whose value is returned.
local function loadCounts(otherKey)
  local keys = { otherKey }
  for index, key in ipairs(countsKeys) do keys[index + 1] = key end
  local stored = callChunked('MGET', nil, keys)
  for index, key in ipairs(countsKeys) do parseCounts(stored[index + 1], countsByKey[key]) end
  return stored[1]
end

-- Saves the counts that have views. The same MSET writes `keysAndValues`.
local function saveCounts(keysAndValues)
  for _, key in ipairs(countsKeys) do
    if countsByKey[key].pv ~= '0' then
      keysAndValues[#keysAndValues + 1] = key
      keysAndValues[#keysAndValues + 1] = formatCounts(countsByKey[key])
    end
  end
  callChunked('MSET', nil, keysAndValues)
end
