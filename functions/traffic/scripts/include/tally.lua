-- Included by scripts that read or write tallies. A tally is the text
-- "pv,uv,ip,pages,hits,closesAt,waiting uv,waiting ip", so that one MGET and one MSET serve any number of them.
-- Members wait there, each after a space, until there are enough to be worth a PFADD to the sketch.

local KINDS = { 'uv', 'ip' }
local WAITING = { uv = 'waitingUv', ip = 'waitingIp' }

-- The figures stay text until arithmetic needs them.
local function parseTally(text, tally)
  tally.pv, tally.uv, tally.ip, tally.pages, tally.hits, tally.closesAt, tally.waitingUv, tally.waitingIp =
    string.match(text or '0,0,0,0,0,,,', '^(%d+),(%d+),(%d+),(%d+),(%d+),(%d*),([^,]*),([^,]*)')
  return tally
end

-- `..` keeps 14 digits, which no count of views reaches.
local function formatTally(tally)
  return tally.pv .. ',' .. tally.uv .. ',' .. tally.ip .. ',' .. tally.pages .. ',' .. tally.hits .. ','
    .. tally.closesAt .. ',' .. tally.waitingUv .. ',' .. tally.waitingIp
end

local function waitingMembers(tally, kind)
  local members = {}
  for member in string.gmatch(tally[WAITING[kind]], '%d+') do members[#members + 1] = member end
  return members
end
