-- Finds the watched keys that no longer exist, by halving, so that a page with none costs one command.
-- KEYS: watched keys
-- ARGV: none
-- Returns: for each key, 1 if it is missing, else 0
local missing = {}

local function search(first, last)
  local existing = redis.call('EXISTS', unpack(KEYS, first, last))
  if existing == 0 or existing == last - first + 1 then
    for index = first, last do missing[index] = existing == 0 and 1 or 0 end
  else
    local middle = math.floor((first + last) / 2)
    search(first, middle)
    search(middle + 1, last)
  end
end

search(1, #KEYS)
return missing
