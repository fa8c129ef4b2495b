-- Included by scripts that read or write tallies. A tally is the text
-- "pv,uv,ip,pages,hits,closesAt,waiting uv,waiting ip", so that one MGET and one MSET serve any number of them.
-- Members wait there, each a space and 18 digits, until there are enough to be worth a PFADD to the sketch.

local KINDS = { 'uv', 'ip' }
local WAITING = { uv = 'waitingUv', ip = 'waitingIp' }
local WAITING_WIDTH = 19

-- The figures stay text until arithmetic needs them.
local function parseTally(text, tally)
  text = text or '0,0,0,0,0,,,'
  local at
  tally.pv, tally.uv, tally.ip, tally.pages, tally.hits, tally.closesAt, at =
    string.match(text, '^(%d+),(%d+),(%d+),(%d+),(%d+),(%d*),()')
  -- A plain search is several times faster than a pattern.
  local comma = string.find(text, ',', at, true)
  tally.waitingUv, tally.waitingIp = string.sub(text, at, comma - 1), string.sub(text, comma + 1)
  return tally
end

-- `..` keeps 14 digits, which no count of views reaches.
local function formatTally(tally)
  return tally.pv .. ',' .. tally.uv .. ',' .. tally.ip .. ',' .. tally.pages .. ',' .. tally.hits .. ','
    .. tally.closesAt .. ',' .. tally.waitingUv .. ',' .. tally.waitingIp
end

local function waitingMembers(tally, kind)
  local text, members = tally[WAITING[kind]], {}
  for index = 1, #text / WAITING_WIDTH do
    members[index] = string.sub(text, (index - 1) * WAITING_WIDTH + 2, index * WAITING_WIDTH)
  end
  return members
end
