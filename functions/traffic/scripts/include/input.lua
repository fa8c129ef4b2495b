-- Reads the keys that views.ts lists, from left to right.
--
-- The keys of a day come in this order:
--   the day's counts, its ranking of pages, and its uniques
--   for each page: its all-time counts and, with pageUniques, its counts and uniques for the day
--   the ranking of referrers and then that of utm sources, each only if there are views for it
-- Uniques are, for uv and then for ip: the day's HyperLogLog, the all-time one, and the buckets that get members.
--- @include "counts.lua"

local keyPosition = 0

local function nextKey()
  keyPosition = keyPosition + 1
  return KEYS[keyPosition]
end

local function nextCounts()
  return countsAt(nextKey())
end

-- `nextBuckets(kind)` returns a list of { key, members }.
local function nextUniques(nextBuckets)
  local uniques = {}
  for _, kind in ipairs(UNIQUE_KINDS) do
    local dayHyperLogLog, totalHyperLogLog = nextKey(), nextKey()
    uniques[kind] = { dayHyperLogLog = dayHyperLogLog, totalHyperLogLog = totalHyperLogLog, buckets = nextBuckets(kind) }
  end
  return uniques
end
