-- Imports come in any order, so the runs that they bring from before the open months are kept for later ones to join.
-- A user's are one string in date order, at a fixed width, so that it is searched and changed without being parsed.
local OLD_RUNS, WIDTH = ownKey(1), 8

local oldRuns
local function oldRunsOf(user)
  oldRuns = oldRuns or fieldsByPlace(OLD_RUNS)
  return oldRuns[user.index] or ''
end

local function runAt(text, index)
  return WIDTH * index < #text and unpackRun(tonumber(string.sub(text, WIDTH * index + 1, WIDTH * (index + 1)), 16))
end

local function countEndingBefore(text, day)
  local low, high = 0, #text / WIDTH
  while low < high do
    local middle = math.floor((low + high) / 2)
    if runAt(text, middle).last < day then low = middle + 1 else high = middle end
  end
  return low
end

function expiredRunOn(user, day)
  local text = oldRunsOf(user)
  local run = runAt(text, countEndingBefore(text, day))
  return covers(run, day) and run or longRunOf(user)
end

-- `run` takes the place of those that it has joined.
local function keepOldRun(user, run)
  local text = oldRunsOf(user)
  local earlier = string.sub(text, 1, WIDTH * countEndingBefore(text, run.first))
  local later = string.sub(text, WIDTH * countEndingBefore(text, run.last + 1) + 1)
  oldRuns[user.index], user.hasNewOldRuns = earlier .. string.format('%08x', packRun(run)) .. later, true
end

local function saveOldRuns(ttl)
  local entries = {}
  for _, user in ipairs(users) do
    if user.hasNewOldRuns then entries[#entries + 1], entries[#entries + 2] = user.place, oldRunsOf(user) end
  end
  if #entries == 0 then return end
  redis.call('HSET', OLD_RUNS, unpack(entries))
  redis.call('EXPIRE', OLD_RUNS, ttl)
end
