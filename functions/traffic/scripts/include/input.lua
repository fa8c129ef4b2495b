-- Included by scripts whose KEYS and ARGV hold nested lists. Both are read from left to right.

local keyAt, argAt = 0, 0

local function nextKey()
  keyAt = keyAt + 1
  return KEYS[keyAt]
end

local function nextArg()
  argAt = argAt + 1
  return ARGV[argAt]
end

local function nextNumber()
  return tonumber(nextArg())
end

-- A list is its length, then its items.
local function nextList(nextItem)
  local items = {}
  for index = 1, nextNumber() do items[index] = nextItem() end
  return items
end

-- A bucket is a key and a list of distinct members, which stay in ARGV.
local function nextBucket()
  local size = nextNumber()
  argAt = argAt + size
  return { key = nextKey(), first = argAt - size + 1, last = argAt }
end
