-- Included by scripts that pass a long list to one command, since Lua unpacks about 8,000 values at most.

-- Calls `command key values[first..last]`. Returns the sum of integer replies, or list replies joined.
local function callChunked(command, key, values, first, last)
  local CHUNK = 6000
  local sum, joined = 0, nil
  last = last or #values
  for from = first or 1, last, CHUNK do
    local reply = redis.call(command, key, unpack(values, from, math.min(from + CHUNK - 1, last)))
    if type(reply) == 'number' then
      sum = sum + reply
    elseif joined then
      for _, item in ipairs(reply) do joined[#joined + 1] = item end
    else
      joined = reply
    end
  end
  return joined or sum
end
